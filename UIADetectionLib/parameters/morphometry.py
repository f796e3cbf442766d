"""How centrelines are drawn and outliers found."""

from dataclasses import dataclass

from .declaration import Group


@dataclass(frozen=True)
class Morphometry(Group):
    pass
