"""Imports run one way, and heavy or optional libraries stay in the layer that needs them."""

import ast
from pathlib import Path

import pytest

LIBRARY = Path(__file__).parent.parent / "UIADetectionLib"
LAYERS = [
    "__init__ cores errors resources volume voxel_set findings parameters itk_images",
    "simulation vessels",
    "morphometry network anatomy",
    "sacs",
    "merging measured_marks analysis",
    "pipeline",
    "review",
    "files",
    "evaluation follow_up cohort",
    "training",
    "cli",
    "scene",
    "panel",
]
RANK = {name: rank for rank, layer in enumerate(LAYERS) for name in layer.split()}
HOMES = {
    "torch": {"training"},
    "onnx": {"training"},
    "onnxruntime": {"network"},
    "distributed": {"cohort"},
    "slicer": {"scene", "panel"},
    "qt": {"panel"},
    "ctk": {"panel"},
    "matplotlib": set(),
}
SOURCES = sorted(path.relative_to(LIBRARY) for path in LIBRARY.rglob("*.py"))


def imported(source):
    """Every imported name as a list of its parts, with relative ones made absolute."""
    package = [LIBRARY.name, *source.parts[:-1]]
    for node in ast.walk(ast.parse((LIBRARY / source).read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = package[: len(package) - node.level + 1] if node.level else []
            yield from ([*base, *filter(None, (node.module or "").split(".")), alias.name] for alias in node.names)


def part_of(source):
    return source.parts[0].removesuffix(".py")


def test_no_module_imports_a_higher_layer():
    upward = [
        f"{source} imports {'.'.join(name)}"
        for source in SOURCES
        for name in imported(source)
        if name[0] == LIBRARY.name and RANK.get(name[1], 0) > RANK[part_of(source)]
    ]
    assert upward == []


@pytest.mark.parametrize("library", HOMES)
def test_a_library_stays_in_its_layer(library):
    users = {part_of(source) for source in SOURCES if any(name[0] == library for name in imported(source))}
    assert users <= HOMES[library]
