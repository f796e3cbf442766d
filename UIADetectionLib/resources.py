"""Where the shipped model, icons and terminology are."""

from pathlib import Path

_LIBRARY = Path(__file__).resolve().parent


def resource(name: str) -> Path:
    """The path of a file in `Resources/`, which a wheel holds inside the library and Slicer holds beside it."""
    packaged = _LIBRARY / "Resources"
    return (packaged if packaged.is_dir() else _LIBRARY.parent / "Resources") / name
