"""One command-line flag for each declared parameter."""

import argparse
from typing import Any

from ..parameters import SENSITIVITY_PRESETS, Parameters
from ..parameters.declaration import Declaration

PRESETS = {
    **{name.replace(" ", "-"): Parameters(sensitivity=preset) for name, preset in SENSITIVITY_PRESETS.items()},
    "paper": Parameters.paper(),
}
METAVARS = {"%": "PERCENT", "mm": "MM", "mm³": "MM3"}


def add_parameters(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--preset",
        choices=PRESETS,
        help="Settings to start from; paper is the published morphometry method. Other flags override it.",
    )
    for title, group in Parameters().groups().items():
        section = parser.add_argument_group(title)
        for name, declared in group.declarations().items():
            section.add_argument(_flag(name), **_details(declared, getattr(group, name)))


def parameters_from(options: argparse.Namespace) -> Parameters:
    """InputError for a value outside its limits."""
    start = PRESETS[options.preset] if options.preset else Parameters()
    given = {name: getattr(options, name) for name in start.declarations()}
    return start.changed(**{name: value for name, value in given.items() if value is not None})


def arguments_for(parameters: Parameters) -> list[str]:
    """The flags from which `parameters_from` gives these parameters back."""
    defaults = Parameters().values()
    return [
        _flag(name if value else f"no_{name}") if isinstance(value, bool) else f"{_flag(name)}={value}"
        for name, value in parameters.values().items()
        if value != defaults[name]
    ]


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _details(declared: Declaration, default: Any) -> dict[str, Any]:
    facts = [f"Default {default}."] if default != "" else []
    details: dict[str, Any]
    if isinstance(default, bool):
        facts, details = [f"Default {'on' if default else 'off'}."], {"action": argparse.BooleanOptionalAction}
    elif isinstance(default, str):
        details = {"choices": declared.choices or None}
    else:
        details = {"type": type(default), "metavar": METAVARS.get(declared.unit, "NUMBER")}
        if declared.limits:
            facts.insert(0, f"{declared.limits[0]:g} to {declared.limits[1]:g} {declared.unit}".strip() + ".")
    return {**details, "help": " ".join([declared.help, *facts]).replace("%", "%%")}
