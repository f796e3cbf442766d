"""The few long centrelines that a reader wants to see, out of the tree's hundreds of branches."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass

import numpy as np

from ..vessels.tree import Tree
from ..volume import Array
from .naming import UNNAMED, ArteryNames
from .sites import SITES


@dataclass(frozen=True, eq=False)
class Curve:
    name: str
    points: Array
    """N x 3, LPS."""
    radii: Array


def main_curves(tree: Tree, names: ArteryNames, most: int = 30) -> list[Curve]:
    """The branches that hold most blood, each with a name of its own."""
    branches = sorted(
        (rows for rows in tree.branches if len(rows) > 1), key=lambda rows: -(tree.radii[rows] ** 2).sum()
    )
    used: Counter[str] = Counter()
    curves = []
    for rows in branches[:most]:
        site = Counter(names.sites[rows].tolist()).most_common(1)[0][0]
        stem = "Artery" if site == UNNAMED else SITES[site]
        used[stem] += 1
        curves.append(Curve(f"{stem} {used[stem]}", tree.points[rows], np.asarray(tree.radii[rows])))
    return curves
