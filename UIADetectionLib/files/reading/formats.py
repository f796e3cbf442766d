"""Tells what a file is, from its name and first bytes.

Voxel files are read here and not by SimpleITK, which returns cut or corrupted data without an error, puts 1 mm and a
guessed orientation in place of absent ones, and is not reliable with non-ASCII paths on Windows.
"""

import os
import stat
from collections.abc import Callable, Iterator
from pathlib import Path

from ...errors import InputError
from . import metaimage, nifti, nrrd
from .stored_voxels import StoredVoxels

HeaderReader = Callable[[Path], StoredVoxels]
READERS: dict[str, HeaderReader] = {
    ".nii.gz": nifti.read_header,
    ".nii": nifti.read_header,
    ".hdr": nifti.read_header,
    ".seg.nrrd": nrrd.read_header,
    ".nrrd": nrrd.read_header,
    ".nhdr": nrrd.read_header,
    ".mha": metaimage.read_header,
    ".mhd": metaimage.read_header,
}
DICOM_EXTENSIONS = (".dcm", ".ima", ".dicom")
ANNEX_STUB = "The file is a git-annex stub without its content; fetch it with 'datalad get' or 'git annex get'."


def extension_of(path: Path) -> str:
    """The known extension that the name ends in, in lower case, or an empty string."""
    return next((ending for ending in (*READERS, *DICOM_EXTENSIONS) if path.name.lower().endswith(ending)), "")


def reader_of(path: Path) -> HeaderReader | None:
    return READERS.get(extension_of(path))


def is_dicom(path: Path) -> bool:
    """Whether a file is DICOM, or is named as such. Old files have no preamble and open with a tag of group 8."""
    if extension_of(path) in DICOM_EXTENSIONS:
        return True
    try:
        if path.name.upper() == "DICOMDIR" or not stat.S_ISREG(path.stat().st_mode):
            return False
        with path.open("rb") as file:
            start = file.read(132)
    except OSError:
        return not path.suffix[1:].isalpha()  # It may be a slice, so the reader should say why it cannot be opened.
    return start[128:] == b"DICM" or (start[:2] in (b"\x08\0", b"\x02\0") and start[3:4] == b"\0" and len(start) > 131)


def files_under(folder: Path) -> Iterator[Path]:
    """Every file that is not hidden, in a fixed order. Links to folders are followed, unless they lead back up."""
    for parent, folders, names in os.walk(folder, followlinks=True):
        above = {each.resolve() for each in (Path(parent), *Path(parent).parents)}
        folders[:] = sorted(name for name in folders if name[0] != "." and Path(parent, name).resolve() not in above)
        yield from (Path(parent, name) for name in sorted(names) if not name.startswith("."))


def data_files(path: Path) -> list[Path]:
    """The files whose contents make up an input."""
    if path.is_dir():
        return [file for file in files_under(path) if file.is_file() and is_dicom(file)]
    read_header = reader_of(path)
    return list(dict.fromkeys([path, read_header(path).file])) if read_header else [path]


def check_present(path: Path) -> None:
    """Refuse what only stands in for a scan."""
    if path.is_dir():
        return
    if not path.is_file():
        if not path.is_symlink():
            raise InputError("There is no such file or folder.")
        raise InputError(ANNEX_STUB if "annex" in path.readlink().parts else "The file is a link to a missing file.")
    with path.open("rb") as file:
        start = file.read(256)
    if not start:
        raise InputError("The file is empty.")
    if start.lstrip(b"./").startswith((b"annex/objects/", b"git/annex/objects/")):
        raise InputError(ANNEX_STUB)
    if start.startswith(b"version https://git-lfs"):
        raise InputError("The file is a Git LFS pointer without its content; fetch it with 'git lfs pull'.")
