"""Writes docs/parameters.md from the declarations: python -m docs.make_parameters"""

from pathlib import Path

from UIADetectionLib.parameters import Parameters

PAGE = Path(__file__).with_name("parameters.md")
INTRODUCTION = """# Parameters

Each is a flag of `detect` and `compare`, a keyword in Python (with underscores), and a control in the panel. A switch
is turned off by `--no-NAME`. "Paper" is the value under `--preset paper`, where it differs. This page is written by
`python -m docs.make_parameters`.
"""


def shown(value):
    if isinstance(value, bool):
        return "on" if value else "off"
    return f"{value:g}" if isinstance(value, int | float) else value or ""


def page():
    lines = [INTRODUCTION]
    for title, group in Parameters().groups().items():
        lines += [
            f"## {title.capitalize()}",
            "",
            "| Flag | Default | Range | Paper | Meaning |",
            "|---|---|---|---|---|",
        ]
        for name, declared in group.declarations().items():
            span = " to ".join(map(shown, declared.limits or ())) or ", ".join(declared.choices)
            cells = (shown(getattr(group, name)), f"{span} {declared.unit}".strip(), shown(declared.paper))
            lines.append(f"| `--{name.replace('_', '-')}` | {' | '.join(cells)} | {declared.help} |")
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
