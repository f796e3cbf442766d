"""The centrelines of the arteries, as a graph that may hold loops and separate pieces."""

from __future__ import annotations

from dataclasses import dataclass

from ..volume import Array


@dataclass(frozen=True, eq=False)
class Tree:
    points: Array
    """N x 3, LPS."""
    radii: Array
    edges: Array
    """M x 2 rows of `points`."""
    base_distance: Array
    """d_b: mm along the tree from the inlet of each point's piece."""
    branch_points: Array
    """Rows of `points` for every branch in turn, each running from junction or end to junction or end."""
    branch_starts: Array
    """Where each branch begins in `branch_points`, and lastly that array's length."""

    @property
    def branches(self) -> list[Array]:
        starts = self.branch_starts
        return [self.branch_points[start:stop] for start, stop in zip(starts[:-1], starts[1:], strict=True)]
