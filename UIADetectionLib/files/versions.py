"""Stored formats carry a version, and a newer one is refused by name."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from zipfile import BadZipFile
from zlib import error as ZlibError

from ..errors import InputError


def check_version(content: dict[str, Any], known: int, name: str) -> None:
    if content["format_version"] > known:
        raise InputError(f"{name} was written by a newer UIADetection; update this one to read it.")


@contextmanager
def refusing_damage(name: str, remedy: str) -> Iterator[None]:
    """Turns whatever parsing a damaged file raises into one sentence."""
    try:
        yield
    except (ValueError, LookupError, TypeError, AttributeError, EOFError, BadZipFile, ZlibError) as error:
        raise InputError(f"{name} is damaged; {remedy}.") from error
