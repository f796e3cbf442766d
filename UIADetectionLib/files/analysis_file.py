"""analysis.npz: an Analysis as named arrays and one JSON description of how they fit together. Nothing is pickled."""

from __future__ import annotations

import json
from dataclasses import fields, is_dataclass
from functools import cache
from io import BytesIO
from typing import Any, get_args, get_type_hints

import numpy as np

from ..analysis import Analysis
from ..anatomy.naming import ArteryNames
from ..morphometry.residuals import Residuals
from ..vessels.arteries import Arteries
from ..vessels.segment import Histogram
from ..vessels.tree import Tree
from ..volume import Array
from .versions import check_version, refusing_damage

NAME = "analysis.npz"
FORMAT_VERSION = 1


def analysis_to_bytes(analysis: Analysis) -> bytes:
    arrays: dict[str, Any] = {}
    description = {"format_version": FORMAT_VERSION, "analysis": _described(analysis, "analysis", arrays)}
    content = BytesIO()
    np.savez(
        content, allow_pickle=False, description=np.frombuffer(json.dumps(description).encode(), np.uint8), **arrays
    )
    return content.getvalue()


def analysis_from_bytes(content: bytes) -> Analysis:
    with refusing_damage(NAME, "run the detection again"), np.load(BytesIO(content), allow_pickle=False) as arrays:
        description = json.loads(arrays["description"].tobytes())
        check_version(description, FORMAT_VERSION, NAME)
        analysis = _rebuilt(description["analysis"], arrays)
        if not isinstance(analysis, Analysis):
            raise TypeError("not an analysis")
        return analysis


@cache
def _known_classes() -> dict[str, type]:
    """The dataclasses that the fields of an Analysis are declared to hold. A file can name no others."""
    declared_lazily = {each.__name__: each for each in (Arteries, ArteryNames, Histogram, Residuals, Tree)}
    known: dict[str, type] = {}
    hints: list[Any] = [Analysis]
    while hints:
        hint = hints.pop()
        hints.extend(get_args(hint))
        if isinstance(hint, type) and is_dataclass(hint) and hint.__name__ not in known:
            known[hint.__name__] = hint
            hints.extend(get_type_hints(hint, localns=declared_lazily).values())
    return known


def _described(value: Any, path: str, arrays: dict[str, Array]) -> Any:
    if isinstance(value, np.ndarray):
        # An array that two members share, as they do their voxels, is stored once.
        name = next((name for name, stored in arrays.items() if stored is value), path)
        arrays[name] = value
        return {"array": name}
    if isinstance(value, np.generic):
        return value.item()
    if is_dataclass(value):
        name = type(value).__name__
        if _known_classes().get(name) is not type(value):
            raise TypeError(f"{path} holds a {name}, which no field of Analysis declares, or declares twice.")
        members = {member.name: getattr(value, member.name) for member in fields(value) if member.init}
        return {
            "class": name,
            "fields": {key: _described(each, f"{path}.{key}", arrays) for key, each in members.items()},
        }
    if isinstance(value, dict | tuple | list):
        kind = "dict" if isinstance(value, dict) else "tuple" if isinstance(value, tuple) else "list"
        items = value.items() if isinstance(value, dict) else value
        return {kind: [_described(item, f"{path}.{row}", arrays) for row, item in enumerate(items)]}
    return value


def _rebuilt(description: Any, arrays: Any) -> Any:
    match description:
        case {"array": name}:
            return arrays[name]
        case {"class": name, "fields": members}:
            return _known_classes()[name](**{key: _rebuilt(each, arrays) for key, each in members.items()})
        case {"dict": items}:
            return dict(_rebuilt(item, arrays) for item in items)
        case {"tuple": items}:
            return tuple(_rebuilt(item, arrays) for item in items)
        case {"list": items}:
            return [_rebuilt(item, arrays) for item in items]
    return description
