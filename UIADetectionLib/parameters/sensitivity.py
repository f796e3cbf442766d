"""The settings that act at once on a finished analysis."""

from dataclasses import dataclass

from .declaration import Group, parameter

PAPER_V_MIN = 18.8


@dataclass(frozen=True)
class Sensitivity(Group):
    e_out: float = parameter(
        96.0,
        "E_out",
        "A voxel is an outlier beyond this prediction interval. Lower finds more.",
        unit="%",
        limits=(50, 99.9),
    )
    v_min: float = parameter(
        PAPER_V_MIN,
        "V_min",
        "Smallest outlier cluster on an artery with h = 1 mm. Also scales the network's limit. Lower finds more.",
        unit="mm³",
        limits=(0.1, 200),
        logarithmic=True,
    )
    flat_v_min: bool = parameter(False, "Flat V_min", "Use one V_min for arteries of every size.")
    min_confidence: float = parameter(
        0.5,
        "Minimum confidence",
        "With the network, findings that score less go to the low-confidence tier.",
        limits=(0, 1),
    )
    network_v_min: float = parameter(
        1.0,
        "Network volume limit",
        "Smallest network detection that is kept when V_min is 18.8 mm³. The published limits are 0, 5, 6 and 7.",
        unit="mm³",
        limits=(0, 50),
    )


SENSITIVITY_PRESETS = {
    "screening": Sensitivity(e_out=92, v_min=8, min_confidence=0.25),
    "balanced": Sensitivity(),
    "early buds": Sensitivity(v_min=0.7, flat_v_min=True, min_confidence=0.1),
}
