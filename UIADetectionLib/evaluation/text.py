"""An evaluation as text for a terminal."""

from typing import Any

from .intervals import Estimate

_FIGURES = {
    "sensitivity": ("Sensitivity", ".1%", "lesions"),
    "false_marks_per_case": ("False marks a case", ".2f", "cases"),
    "positive_predictive_value": ("Positive predictive value", ".1%", "detections"),
    "normals_unmarked": ("Normal scans unmarked", ".1%", "normal scans"),
    "dice": ("Mean Dice", ".2f", "found lesions"),
    "hausdorff_mm": ("Mean Hausdorff distance, mm", ".2f", "found lesions"),
    "volume_spearman": ("Volume correlation (Spearman)", ".2f", "found lesions"),
}
_TESTS = {"lesions_found": "Lesions found"} | {key: label for key, (label, _, _) in _FIGURES.items()}


def as_text(evaluation: dict[str, Any]) -> str:
    lines = _summary(evaluation)
    if against := evaluation["against"]:
        lines += ["", *_summary(against), "", f"{evaluation['results']} (first) against {against['results']} (second)"]
        lines += [_test(_TESTS[key], test) for key, test in evaluation["tests"].items() if test["n"]]
    return "\n".join([*lines, "", "In brackets: 95% confidence intervals by patient.", *evaluation["notes"]])


def _summary(summary: dict[str, Any]) -> list[str]:
    lines = [
        "{results}: {cases} cases of {patients} patients, {normals} normal; "
        "{found} of {lesions} lesions found, {false_marks} false marks".format(
            results=summary["results"], **summary["counts"]
        )
    ]
    for key, what in (("failed_cases", "FAILED"), ("missing_cases", "MISSING")):
        if names := summary[key]:
            listed = ", ".join(names[:10]) + (", ..." if len(names) > 10 else "")
            lines.append(f"{len(names)} {what}, counted with every lesion missed and never as unmarked: {listed}")
    for key, (label, style, unit) in _FIGURES.items():
        figure = summary[key]
        over = f"{figure['n']} {unit}" if figure["n"] else ""
        lines.append(f"  {label:<31}{_estimate(figure, style):<28}{over}".rstrip())
    for key, title in (("by_size", "Size"), ("by_site", "Site")):
        if summary[key].keys() - {"not given"}:
            lines += ["", f"  {title:<22}{'Lesions':<9}{'Sensitivity':<28}{'Dice':<22}Hausdorff, mm"]
            lines += [
                f"  {group:<22}{row['sensitivity']['n']:<9}{_estimate(row['sensitivity'], '.1%'):<28}"
                f"{_estimate(row['dice'], '.2f'):<22}{_estimate(row['hausdorff_mm'], '.2f')}"
                for group, row in summary[key].items()
            ]
    if summary["froc"]:
        at = summary["froc"]["sensitivity_at"]
        lines += ["", f"  {'False marks a case, at most':<29}" + "".join(f"{allowance:>8}" for allowance in at)]
        lines.append(f"  {'Best sensitivity':<29}" + "".join(f"{value:>8.1%}" for value in at.values()))
    return lines


def _estimate(figure: Estimate, style: str) -> str:
    if figure["value"] is None:
        return "n/a"
    interval = " to ".join(format(bound, style) for bound in figure["ci95"] or ())
    return f"{figure['value']:{style}}" + (f" ({interval})" if interval else "")


def _test(label: str, test: dict[str, Any]) -> str:
    if test["test"] == "McNemar":
        effect = f"{test['only_first']} only first, {test['only_second']} only second"
    else:
        effect = f"first minus second {test['mean_difference']:+.2f}"
    return f"  {label:<31}{effect:<32}{test['test']} p = {test['p']:.3g}, {test['n']} pairs"
