"""What to run, and on what kind of input."""

from dataclasses import dataclass

from .declaration import Group, parameter


@dataclass(frozen=True)
class Detection(Group):
    method: str = parameter(
        "combined",
        "Method",
        "The training-free detector, the trained network, or both in one list.",
        choices=("combined", "morphometry", "network"),
        paper="morphometry",
    )
    modality: str = parameter(
        "auto",
        "Modality",
        "The kind of angiogram; auto takes it from the header or the intensities.",
        choices=("auto", "mra", "cta", "dsa"),
    )
    vessel_mask: bool = parameter(False, "Vessel mask", "The input's non-zero voxels are the arteries already.")
    model: str = parameter("", "Model", "An ONNX file from uiadetect train, in place of the shipped model.")
