"""How centrelines are drawn and outliers found."""

from dataclasses import dataclass

from .declaration import Group, parameter


@dataclass(frozen=True)
class Morphometry(Group):
    working_spacing: float = parameter(
        0.62,
        "Working voxel",
        "Finer voxels are pooled, up to this size, before centrelines are drawn. 0 keeps the scan's voxels.",
        unit="mm",
        limits=(0, 1),
        paper=0.0,
    )
    fill_voids: bool = parameter(
        True, "Fill signal voids", "Count the dark middle of a ring- or cup-shaped sac as lumen.", paper=False
    )
    d_dil: float = parameter(
        0.0,
        "D_dil",
        "The skeleton is dilated and closed by this much and thinned again, which merges tiny parallel branches.",
        unit="mm",
        limits=(0, 2),
        paper=0.7,
    )
    d_link: float = parameter(1.0, "d_link", "Centre points this close are linked.", unit="mm", limits=(0, 5))
    d_latch: float = parameter(
        2.0, "d_latch", "A branch end this close to another piece's centre point joins it.", unit="mm", limits=(0, 10)
    )
    smooth_centrelines: bool = parameter(
        True,
        "Smooth centrelines",
        "Drop spurs and tiny loops, and place centre points between voxels.",
        paper=False,
    )
    normal_model: str = parameter(
        "local",
        "Normal artery",
        "What predicts a voxel's distance from the centreline: the calibre that its own artery keeps up, "
        "or one polynomial for the whole tree.",
        choices=("local", "polynomial"),
        paper="polynomial",
    )
    mimic_rules: bool = parameter(
        True,
        "Rules against mimics",
        "Drop clusters that are shaped like bends, touching vessels, stumps or cut ends.",
        paper=False,
    )
    refine_candidates: bool = parameter(
        True, "Candidate refinement", "Cut centrelines that run into a sac, where they would hide it."
    )
    e_out_re: float = parameter(
        60.0,
        "E_out,re",
        "With the polynomial, E_out of the first detection, near which dead ends are cut.",
        unit="%",
        limits=(50, 99.9),
    )
    r_cull: float = parameter(
        10.0,
        "R_cull",
        "With the polynomial, dead ends this close to a first candidate may be cut.",
        unit="mm",
        limits=(0, 50),
    )
    d_cull: float = parameter(
        3.0,
        "d_cull",
        "The longest dead end that is cut. The local model measures from the parent's wall and adds three radii.",
        unit="mm",
        limits=(0, 30),
        paper=6.6,
    )
