"""A volume, and what its files say about where it came from."""

from dataclasses import dataclass, field
from pathlib import Path

from ...volume import Volume


@dataclass(frozen=True)
class Identity:
    """Whose scan it is, by its DICOM header. For use in memory: it is never logged or stored with results."""

    patient_id: str | None = field(default=None, repr=False)
    patient_name: str | None = field(default=None, repr=False)
    date: str | None = field(default=None, repr=False)
    """The study's, as YYYYMMDD."""
    series_description: str | None = None


@dataclass(frozen=True, eq=False)
class Scan:
    volume: Volume
    identity: Identity = Identity()
    dicom_files: tuple[Path, ...] = ()
    """The source files in the order of the slices of `volume.source_grid`. A multi-frame file is there once."""
    series: str | None = None
    """Which DICOM series was chosen, in words."""
