"""Which artery each centreline point lies on."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..findings import UNDETERMINED
from ..vessels.arteries import Arteries
from ..vessels.tree import Tree
from ..volume import Array
from .sites import MCA, SITES, site_of

UNNAMED = -1


@dataclass(frozen=True, eq=False)
class ArteryNames:
    sites: Array
    """For each point of the tree, an index into `SITES`, or `UNNAMED`."""
    warnings: tuple[str, ...] = ()

    def site_at(self, tree: Tree, point: ArrayLike) -> str:
        """The site of the artery whose wall is nearest. For a sac, pass the centre of its neck where it has one."""
        if not len(self.sites):
            return UNDETERMINED
        site = self.sites[np.argmin(np.linalg.norm(tree.points - point, axis=1) - tree.radii)]
        return UNDETERMINED if site == UNNAMED else SITES[site]


def name_arteries(arteries: Arteries, tree: Tree) -> ArteryNames:
    """Name the arteries far to either side of a whole head's midline, which are the middle cerebral ones."""
    sites = np.full(len(tree.points), UNNAMED, np.int8)
    if len(sites) and np.ptp(tree.points[:, 0]) > 100:
        lateral = tree.points[:, 0] - np.percentile(tree.points[:, 0], [2, 98]).mean()
        thin = tree.radii < 1.6
        sites[thin & (lateral > 25)] = SITES.index(site_of(MCA, "left"))
        sites[thin & (lateral < -25)] = SITES.index(site_of(MCA, "right"))
    return ArteryNames(sites)
