"""Which artery each centreline point lies on."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..findings import UNDETERMINED
from ..vessels.arteries import Arteries
from ..vessels.centrelines.graph import Graph
from ..vessels.tree import Tree
from ..volume import Array, Grid
from .assignment import NAMES, UNNAMED, settled_labels, sites_of, snapped_to_junctions
from .atlas import Atlas, shipped_atlas
from .beliefs import label_beliefs
from .coverage import FLIPPED, UNRECOGNISED, coverage_warnings
from .labels import UNKNOWN
from .samples import samples_of
from .search import place_atlas
from .sites import ACOM

_FARTHEST_MM = 10.0
_VIEW_MARGIN_MM = 4.0
_ACOM_HEAD_START_MM = 1.0
"""The ACom is shorter than most necks, so a sac that sits on it also touches the ACAs."""


@dataclass(frozen=True, eq=False)
class ArteryNames:
    sites: Array
    """For each point of the tree, an index into `assignment.NAMES`, or `UNNAMED`."""
    labels: Array
    """For each point of the tree, an index into `labels.LABELS`."""
    warnings: tuple[str, ...] = ()

    def site_at(self, tree: Tree, point: ArrayLike) -> str:
        """The site of the artery whose wall is nearest. For a sac, pass the centre of its neck where it has one."""
        gaps = np.linalg.norm(tree.points - point, axis=1) - tree.radii
        gaps[self.sites == NAMES.index(ACOM)] -= _ACOM_HEAD_START_MM
        if not (gaps < _FARTHEST_MM).any():
            return UNDETERMINED
        site = self.sites[gaps.argmin()]
        return UNDETERMINED if site == UNNAMED else NAMES[site]


def name_arteries(arteries: Arteries, tree: Tree, atlas: Atlas | None = None) -> ArteryNames:
    """Left is the header's left, measured from the midline of the arteries themselves."""
    atlas, samples = atlas or shipped_atlas(), samples_of(tree)
    view = _view(arteries)
    placement = place_atlas(samples, atlas, view)
    pose = placement.pose
    if pose is None:
        sites, labels = (np.full(len(tree.points), value, np.int8) for value in (UNNAMED, UNKNOWN))
        return ArteryNames(sites, labels, (FLIPPED if placement.looks_flipped else UNRECOGNISED,))
    labels = settled_labels(label_beliefs(samples, atlas, pose), pose.to_atlas(samples.points))
    graph = Graph(pose.to_atlas(tree.points), tree.radii, tree.edges)
    point_labels = snapped_to_junctions(graph, labels[samples.of_point].astype(np.int8))
    index = view.to_index(tree.points)
    at_edge = (np.minimum(index, view.shape - index) * view.spacing).min(axis=1) < tree.radii + _VIEW_MARGIN_MM + 1
    sites = sites_of(graph, point_labels, atlas, at_edge)
    return ArteryNames(sites, point_labels, coverage_warnings(samples, labels, atlas, pose, arteries.grid))


def _view(arteries: Arteries) -> Grid:
    """A box around the arteries stands for the field of view, so that a blank border changes no name."""
    grid = arteries.grid
    if not len(arteries.mask):
        return grid
    margins = np.rint(_VIEW_MARGIN_MM / grid.spacing).astype(int).tolist()
    box = zip(arteries.mask.bounds(), margins, strict=True)
    return grid.cropped(tuple(slice(part.start - margin, part.stop + margin) for part, margin in box))
