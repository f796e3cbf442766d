"""How arteries are told from the rest of the scan."""

from dataclasses import dataclass

from .declaration import Group, parameter


@dataclass(frozen=True)
class Segmentation(Group):
    thresholding: str = parameter(
        "adaptive",
        "Thresholding",
        "Walls at half of each vessel's own brightness, or the paper's one threshold from a lognormal fit.",
        choices=("adaptive", "lognormal"),
        paper="lognormal",
    )
    threshold: float = parameter(
        0.0,
        "Threshold",
        "One intensity for every wall, in the scan's units; 0 is automatic.",
        limits=(-1e9, 1e9),
    )
    dimmest_wall: float = parameter(
        18.0,
        "Dimmest wall",
        "Adaptive: no wall lies below this share of the arterial contrast. Lower keeps dimmer vessels.",
        unit="%",
        limits=(5, 50),
    )
    scalp_depth: float = parameter(
        18.0,
        "Scalp depth",
        "Adaptive: in a whole head, nothing this near the skin is taken for a cerebral artery.",
        unit="mm",
        limits=(0, 30),
    )
    n_bin: int = parameter(50, "n_bin", "Bins in the histogram.", limits=(20, 500))
    e_bin: float = parameter(4.0, "E_bin", "Bins left out of the fit at each end.", unit="%", limits=(0, 20))
    k_t: float = parameter(
        0.0,
        "k_T",
        "Lognormal: higher lowers the threshold towards the curves' knee; 0 takes it from the pixel size.",
        limits=(0, 20),
    )
    min_piece_share: float = parameter(
        1.3e-4,
        "Smallest piece",
        "Lognormal: pieces with a smaller share of the image's voxels are dropped.",
        limits=(0, 0.01),
    )
    min_piece_span: int = parameter(
        80, "Shortest piece", "Lognormal: pieces that span less in plane are dropped.", unit="pixels", limits=(0, 500)
    )
    resegmentations: int = parameter(
        0,
        "Local resegmentations",
        "Lognormal: how often the threshold is refitted in spheres along the centrelines.",
        limits=(0, 5),
        paper=1,
    )
    r_n: float = parameter(2.75, "R_n", "Lognormal: the radius of those spheres.", unit="mm", limits=(1, 20))
    k_d: float = parameter(
        0.5, "k_d", "Lognormal: the spheres' spacing, as a share of the widest that covers the vessel.", limits=(0.1, 1)
    )
