"""How arteries are told from the rest of the scan."""

from dataclasses import dataclass

from .declaration import Group


@dataclass(frozen=True)
class Segmentation(Group):
    pass
