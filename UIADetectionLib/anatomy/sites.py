"""The 13 aneurysm sites of the RSNA 2025 challenge, as the strings that findings.json holds.

Where the artery is plain but its side is not, as where the two ACAs touch, the site is the artery alone: "ACA".
"""

from typing import Literal

Side = Literal["left", "right"]
SIDES: tuple[Side, Side] = ("left", "right")

INFRACLINOID_ICA = "infraclinoid ICA"
SUPRACLINOID_ICA = "supraclinoid ICA"
MCA = "MCA"
ACA = "ACA"
PCOM = "PCom"
ACOM = "ACom"
BASILAR_TIP = "basilar tip"
OTHER_POSTERIOR = "other posterior circulation"

PAIRED_ARTERIES = (INFRACLINOID_ICA, SUPRACLINOID_ICA, MCA, ACA, PCOM)
UNPAIRED_ARTERIES = (ACOM, BASILAR_TIP, OTHER_POSTERIOR)


def site_of(artery: str, side: Side | None = None) -> str:
    """The site's name. The side is dropped where the classes have none."""
    return f"{side} {artery}" if side and artery in PAIRED_ARTERIES else artery


SITES = (*(site_of(artery, side) for artery in PAIRED_ARTERIES for side in SIDES), *UNPAIRED_ARTERIES)


def side_of(site: str) -> Side | None:
    """None for a site with no side, and for an undetermined one."""
    return next((side for side in SIDES if site.startswith(f"{side} ")), None)


def artery_of(site: str) -> str | None:
    """One of `PAIRED_ARTERIES` and `UNPAIRED_ARTERIES`, or None for an undetermined site."""
    artery = site.removeprefix(f"{side_of(site)} ")
    return artery if artery in PAIRED_ARTERIES + UNPAIRED_ARTERIES else None
