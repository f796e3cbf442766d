"""What is measured on a sac. The keys are those of `Sac.measurements` and of findings.json."""

from collections.abc import Mapping
from dataclasses import dataclass

WIDE_NECK_MM = 4.0
WIDE_NECK_RATIO = 2.0
GROWTH_MM = 1.0


@dataclass(frozen=True)
class Measurement:
    label: str
    unit: str
    definition: str

    def text(self, value: float | bool | None) -> str:
        """A value as a reader sees it, with its unit."""
        if value is None:
            return "not measured"
        if isinstance(value, bool):
            return "yes" if value else "no"
        return f"{value:.1f} {self.unit}" if self.unit else f"{value:.2f}"


MEASUREMENTS = {
    "max_diameter_mm": Measurement("Maximum diameter", "mm", "Longest chord of the sac, in 3D."),
    "extent_ap_mm": Measurement("AP extent", "mm", "Extent from anterior to posterior."),
    "extent_tr_mm": Measurement("TR extent", "mm", "Extent from right to left."),
    "extent_cc_mm": Measurement("CC extent", "mm", "Extent from inferior to superior."),
    "volume_mm3": Measurement("Volume", "mm³", "Volume inside the wall, closed at the neck."),
    "surface_mm2": Measurement("Surface", "mm²", "Area of the wall, without the opening."),
    "neck_max_mm": Measurement("Widest neck", "mm", "Widest chord of the opening."),
    "neck_mean_mm": Measurement("Mean neck", "mm", "Hydraulic diameter of the opening: 4 × area / perimeter."),
    "height_mm": Measurement("Height", "mm", "Greatest distance from the neck plane, at right angles to it."),
    "dome_distance_mm": Measurement("Neck to dome", "mm", "Greatest distance from the neck's centre to the dome."),
    "width_mm": Measurement(
        "Width", "mm", "Longest chord of any section parallel to the neck, or across a fusiform dilatation."
    ),
    "parent_diameter_mm": Measurement(
        "Parent artery", "mm", "Diameter of the largest ball inside the arteries, 2 to 4 mm beyond the opening's rim."
    ),
    "aspect_ratio": Measurement("Aspect ratio", "", "Height / mean neck."),
    "size_ratio": Measurement("Size ratio", "", "Neck to dome / parent artery."),
    "dome_to_neck": Measurement("Dome-to-neck", "", "Width / widest neck."),
    "wide_neck": Measurement(
        "Wide neck", "", f"Widest neck of {WIDE_NECK_MM:g} mm or more, or dome-to-neck under {WIDE_NECK_RATIO:g}."
    ),
    "at_scan_edge": Measurement(
        "At the scan's edge", "", "The sac reaches the edge, so it may be larger than measured."
    ),
    "undulation": Measurement("Undulation", "", "1 − volume / volume of the convex hull."),
    "non_sphericity": Measurement("Non-sphericity", "", "1 − (18π)^(1/3) × volume^(2/3) / surface; 0 for a half ball."),
}

_RATIOS = {
    "aspect_ratio": ("height_mm", "neck_mean_mm"),
    "size_ratio": ("dome_distance_mm", "parent_diameter_mm"),
    "dome_to_neck": ("width_mm", "neck_max_mm"),
}


def ratios(lengths: Mapping[str, float | bool | None]) -> dict[str, float | bool | None]:
    """The measurements that follow from the lengths, as far as those are known."""
    found = {}
    for key, (top, bottom) in _RATIOS.items():
        if (above := lengths.get(top)) is not None and (below := lengths.get(bottom)):
            found[key] = round(above / below, 3)
    if "dome_to_neck" in found:
        found["wide_neck"] = (lengths["neck_max_mm"] or 0) >= WIDE_NECK_MM or found["dome_to_neck"] < WIDE_NECK_RATIO
    return {**found}
