"""The widget for a declared parameter."""

from __future__ import annotations

from decimal import Decimal
from html import escape
from typing import Any

import qt

from ..parameters.declaration import Declaration


class Field:
    def __init__(self, declared: Declaration, default: Any) -> None:
        self._type = type(default)
        if isinstance(default, bool):
            self.widget, self._property = qt.QCheckBox(), "checked"
        elif declared.choices:
            self.widget, self._property = qt.QComboBox(), "currentText"
            self.widget.addItems(list(declared.choices))
        elif isinstance(default, str):
            self.widget, self._property = qt.QLineEdit(), "text"
        else:
            self.widget, self._property = qt.QDoubleSpinBox(), "value"
            places = -int(Decimal(repr(default)).as_tuple().exponent)
            self.widget.decimals = 0 if isinstance(default, int) else max(3, places + 1)
            self.widget.setRange(*map(float, declared.limits or (-1e9, 1e9)))
            self.widget.singleStep = 1.0 if isinstance(default, int) or abs(default) >= 10 else 10.0 ** -max(places, 1)
            self.widget.suffix = f" {declared.unit}" if declared.unit else ""
            self.widget.minimumWidth = 70
        self.widget.toolTip = f"<p>{escape(declared.help)}</p>"
        self.value = default

    @property
    def value(self) -> Any:
        return self._type(getattr(self.widget, self._property))

    @value.setter
    def value(self, value: Any) -> None:
        setattr(self.widget, self._property, float(value) if self._property == "value" else value)
