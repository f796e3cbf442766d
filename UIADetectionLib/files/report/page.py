"""report.html: one case on a page that needs no other file."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ... import RESEARCH_NOTICE, __version__
from ...findings import Finding
from ...review.case import Case
from ...review.sentences import case_summary
from ...sacs.definitions import MEASUREMENTS
from ...sacs.risk import Score
from ...volume import Volume
from ..terminology import colour_of
from .close_ups import close_up
from .markup import Html, document, element, pairs, picture, table
from .projections import projections

NAME = "report.html"
MODALITIES = {"mra": "TOF-MRA", "cta": "CTA", "dsa": "3D DSA", None: "Vessel mask"}
TIERS = {"candidate": "Candidates", "low_confidence": "Low confidence"}
KEY_SIZES = ("max_diameter_mm", "neck_max_mm", "volume_mm3")


def report_html(
    case: Case, volume: Volume | None, *, title: str = "", patient: str = "", warnings: Sequence[str] | None = None
) -> str:
    """`title` names the case. `patient` is the only way in for identifiers, for when the user asks for them."""
    if volume:
        case.check_scan(volume)
    heading = f"Aneurysm findings: {title}" if title else "Aneurysm findings"
    warnings = case.analysis.warnings if warnings is None else warnings
    body = [element("h1", heading), *([element("p", patient, dir="auto")] if patient else []), _status(case)]
    body += [element("p", RESEARCH_NOTICE, class_="small")]
    if warnings:
        body += [element("h2", "Warnings"), element("ul", *(element("li", warning) for warning in warnings))]
    body += _overview(case, volume)
    for tier, name in TIERS.items():
        sections = [_section(case, volume, finding) for finding in case.findings if finding.tier == tier]
        body += [element("h2", name), *sections] if sections else []
    if any(finding.sac for finding in case.findings):
        definitions = [(each.label, each.definition) for each in MEASUREMENTS.values()]
        remark = "Lengths are taken in 3D; callipers on a single slice tend to read less."
        body += [element("h2", "Definitions"), table(("Measurement", "Definition"), definitions, "small")]
        body += [element("p", remark, class_="small")]
    body += [element("h2", "Scan and settings"), element("p", _scan(case)), pairs(_settings(case), "small")]
    body += [element("p", f"UIADetection {__version__}. {RESEARCH_NOTICE}", class_="small")]
    return document(heading if case.sign_off else f"{heading} (unreviewed)", *body)


def _status(case: Case) -> Html:
    if signed := case.sign_off:
        when = signed.time.replace("T", " ")
        return element("p", "Signed off by ", element("bdi", signed.reader), f" on {when}.", class_="banner signed")
    return element("p", "This report is unreviewed: no reader has signed it off.", class_="banner")


def _overview(case: Case, volume: Volume | None) -> Iterator[Html]:
    yield element("h2", "Summary")
    yield element("p", case_summary(case), class_="lines")
    colours = {finding.id: colour_of(case.annotation(finding.id)) for finding in case.findings}
    yield picture(projections(case.analysis, volume, case.findings, colours), "Projections of the arteries")
    caption = "The arteries that were analysed. What is missing from these projections was not searched."
    if case.analysis.modality and not volume:
        caption += " The scan was not at hand, so all pictures show the artery mask."
    yield element("p", caption, class_="small")
    if case.findings:
        heads = ("Finding", "Verdict", "Site", "Score", *(MEASUREMENTS[key].label for key in KEY_SIZES))
        yield table(heads, (_row(case, finding) for finding in case.findings))


def _row(case: Case, finding: Finding) -> list[object]:
    annotation = case.annotation(finding.id)
    swatch = element("span", class_="swatch", style=f"background: rgb{colour_of(annotation)}")
    name = element("span", swatch, finding.id, " (low confidence)" if finding.tier == "low_confidence" else "")
    score = "added" if finding.detectors == ("reader",) else f"{finding.score:.2f}"
    return [name, annotation.verdict_text, finding.site, score, *(_value(case, finding, key) for key in KEY_SIZES)]


def _section(case: Case, volume: Volume | None, finding: Finding) -> Html:
    annotation = case.annotation(finding.id)
    origin = (
        "Added by the reader" if finding.detectors == ("reader",) else f"Found by {' and '.join(finding.detectors)}"
    )
    facts = [f"{origin} at LPS ({', '.join(f'{value:.1f}' for value in finding.position)}) mm."]
    facts += [f"{finding.sac.shape.capitalize()}." if finding.sac else "No sac could be isolated or measured."]
    facts += [f"The reader edited the {annotation.edit}."] if annotation.edit else []
    facts += [f"The site is {'the reader’s' if annotation.site else 'automatic'}."]
    parts = [
        element("h3", f"{finding.id}, {finding.site}: {annotation.verdict_text}"),
        element("p", " ".join(facts), class_="small"),
        picture(close_up(case.analysis, volume, finding, colour_of(annotation)), f"Close-ups of {finding.id}"),
    ]
    if finding.sac:
        known = [key for key in MEASUREMENTS if finding.sac.measurements.get(key) is not None]
        parts += [pairs((MEASUREMENTS[key].label, _value(case, finding, key)) for key in known)]
    if case.review.answers or annotation.answers:
        scores = [score for score in case.risk(finding.id) if not score.withheld or annotation.verdict == "accepted"]
        parts += map(_risk, scores)
    if annotation.note:
        parts += [element("p", annotation.note, class_="lines note", dir="auto")]
    return element("section", *parts, id=finding.id)


def _risk(score: Score) -> Html:
    points = ", ".join(f"{factor.replace('_', ' ')} {points}" for factor, points in score.factors.items())
    return element("p", score.text, element("span", f" ({points})" if points else "", class_="small"))


def _value(case: Case, finding: Finding, key: str) -> str:
    text = MEASUREMENTS[key].text(finding.sac.measurements.get(key) if finding.sac else None)
    return f"{text} (calliper)" if key in case.annotation(finding.id).callipers else text


def _scan(case: Case) -> str:
    grid = case.analysis.source_grid
    count, size = " × ".join(map(str, grid.shape[::-1])), " × ".join(f"{step:.2f}" for step in grid.spacing[::-1])
    return (
        f"{MODALITIES[case.analysis.modality]}, {count} voxels of {size} mm. Fingerprint {case.analysis.fingerprint}."
    )


def _settings(case: Case) -> Iterator[tuple[str, object]]:
    parameters = replace(case.analysis.parameters, sensitivity=case.sensitivity)
    # A model's folder may be named after a person.
    values = parameters.values() | {"model": Path(parameters.detection.model).name or "default"}
    for name, declared in parameters.declarations().items():
        value = values[name]
        text = (
            ("yes" if value else "no") if isinstance(value, bool) else value if isinstance(value, str) else f"{value:g}"
        )
        yield declared.label, f"{text} {declared.unit}".strip()
