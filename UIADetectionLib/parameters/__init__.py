"""Every setting of a detection. Names are unique across the groups, so users can give them flat."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any

from ..errors import InputError
from .declaration import Declaration, Group
from .detection import Detection
from .morphometry import Morphometry
from .segmentation import Segmentation
from .sensitivity import SENSITIVITY_PRESETS, Sensitivity

__all__ = ["SENSITIVITY_PRESETS", "Detection", "Morphometry", "Parameters", "Segmentation", "Sensitivity"]


@dataclass(frozen=True)
class Parameters:
    detection: Detection = field(default_factory=Detection)
    sensitivity: Sensitivity = field(default_factory=Sensitivity)
    segmentation: Segmentation = field(default_factory=Segmentation)
    morphometry: Morphometry = field(default_factory=Morphometry)

    @classmethod
    def paper(cls) -> Parameters:
        """The morphometry method as published, with no additions."""
        declarations = cls().declarations().items()
        return cls().changed(**{name: declared.paper for name, declared in declarations if declared.paper is not None})

    def groups(self) -> dict[str, Group]:
        return {member.name: getattr(self, member.name) for member in fields(self)}

    def declarations(self) -> dict[str, Declaration]:
        return {name: declared for group in self.groups().values() for name, declared in group.declarations().items()}

    def values(self) -> dict[str, Any]:
        return {name: value for group in self.groups().values() for name, value in asdict(group).items()}

    def changed(self, **values: Any) -> Parameters:
        """A copy with some values replaced, such as `Parameters().changed(e_out=90, method="morphometry")`."""
        if unknown := values.keys() - self.declarations().keys():
            raise InputError(f"There is no parameter called {', '.join(sorted(unknown))}.")
        groups: dict[str, Any] = {
            key: replace(group, **{name: values[name] for name in group.declarations().keys() & values.keys()})
            for key, group in self.groups().items()
        }
        return Parameters(**groups)
