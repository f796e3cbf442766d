"""How a parameter is declared: once, for the command line, the panel and the docs."""

from __future__ import annotations

from dataclasses import dataclass, field, fields
from typing import Any, TypeVar

from ..errors import InputError

Value = TypeVar("Value")


@dataclass(frozen=True)
class Declaration:
    label: str
    help: str
    unit: str = ""
    limits: tuple[float, float] | None = None
    choices: tuple[str, ...] = ()
    logarithmic: bool = False
    paper: Any = None
    """The published value, where the default differs from it."""


def parameter(default: Value, label: str, help: str, **details: Any) -> Value:
    """A dataclass field with a `Declaration`. The default's type (bool, int, float or str) is the parameter's."""
    return field(default=default, metadata={"declaration": Declaration(label, help, **details)})


@dataclass(frozen=True)
class Group:
    """A set of declared parameters, which refuses values outside their limits."""

    @classmethod
    def declarations(cls) -> dict[str, Declaration]:
        return {member.name: member.metadata["declaration"] for member in fields(cls)}

    def __post_init__(self) -> None:
        for name, declared in self.declarations().items():
            value = getattr(self, name)
            if declared.limits and not declared.limits[0] <= value <= declared.limits[1]:
                low, high = declared.limits
                span = f"{low:g} to {high:g} {declared.unit}".strip()
                raise InputError(f"{declared.label} must be from {span}, not {value:g}.")
            if declared.choices and value not in declared.choices:
                raise InputError(f"{declared.label} must be one of {', '.join(declared.choices)}, not {value}.")
