"""The arrangements of views. They are registered at start-up, since a saved scene refers to them by number."""

from __future__ import annotations

from .nodes import Node, Scene

ORTHOGONAL = {"Red": "Axial", "Green": "Coronal", "Yellow": "Sagittal"}
SLAB, EARLIER, SURFACE, MIP = "UIASlab", "UIAEarlier", "1", "UIAMip"
HISTOGRAM, REGRESSION = "UIAHistogram", "UIARegression"

ORTHOGONAL_VIEWS = tuple(f"vtkMRMLSliceNode{name}" for name in ORTHOGONAL)
SLAB_VIEW, EARLIER_VIEW = f"vtkMRMLSliceNode{SLAB}", f"vtkMRMLSliceNode{EARLIER}"
SURFACE_VIEW, MIP_VIEW = f"vtkMRMLViewNode{SURFACE}", f"vtkMRMLViewNode{MIP}"
ANATOMY_VIEWS = (*ORTHOGONAL_VIEWS, SLAB_VIEW, SURFACE_VIEW)

REVIEW, DIAGNOSTICS, FOLLOW_UP = 8421, 8422, 8423


def _view(kind: str, name: str, label: str, **properties: str) -> str:
    members = "".join(
        f'<property name="{key}" action="default">{value}</property>'
        for key, value in {"viewlabel": label, **properties}.items()
    )
    return f'<item><view class="vtkMRML{kind}Node" singletontag="{name}">{members}</view></item>'


def _rows(*rows: list[str]) -> str:
    items = "".join(f'<item><layout type="horizontal">{"".join(row)}</layout></item>' for row in rows)
    return f'<layout type="vertical">{items}</layout>'


_SLICES = [
    _view("Slice", name, name[0], orientation=orientation, viewcolor=colour)
    for (name, orientation), colour in zip(ORTHOGONAL.items(), ("#F34A33", "#6EB04B", "#EDD54C"), strict=True)
]
_SLAB = _view("Slice", SLAB, "Slab", viewcolor="#5FB7D4")
_SURFACE, _MIP = _view("View", SURFACE, "1"), _view("View", MIP, "MIP")
_PLOTS = [_view("PlotView", HISTOGRAM, "H"), _view("PlotView", REGRESSION, "D")]
_DESCRIPTIONS = {
    REVIEW: _rows([_SLAB, _SURFACE, _MIP], _SLICES),
    DIAGNOSTICS: _rows([_SURFACE, _SLICES[0]], _PLOTS),
    FOLLOW_UP: _rows([_view("Slice", EARLIER, "Earlier", viewcolor="#B0B0B0"), _SLAB], [_SURFACE, _MIP]),
}


def register_layouts(scene: Scene) -> Node | None:
    """The layout node, which a Slicer without a main window lacks."""
    if layout := scene.GetFirstNodeByClass("vtkMRMLLayoutNode"):
        for number, description in _DESCRIPTIONS.items():
            if not layout.IsLayoutDescription(number):
                layout.AddLayoutDescription(number, description)
    return layout


def arrange(scene: Scene, number: int) -> None:
    if (layout := register_layouts(scene)) and layout.GetViewArrangement() != number:
        layout.SetViewArrangement(number)
