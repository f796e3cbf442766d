import csv
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pytest

from Testing.results.scans import reviewed, sagittal_volume
from Testing.review.cases import AWKWARD, MCA, TISSUE, USUAL, phantom, scripted_analysis, scripted_case, signed
from UIADetectionLib import RESEARCH_NOTICE, __version__
from UIADetectionLib.errors import InputError
from UIADetectionLib.files.findings_table import write_findings_table
from UIADetectionLib.files.report.close_ups import SIDE, close_up
from UIADetectionLib.files.report.drawing import GAP, VIEWS
from UIADetectionLib.files.report.page import report_html
from UIADetectionLib.files.report.projections import projections
from UIADetectionLib.review.case import Case

GREEN = (0, 255, 0)
TOWARDS = {"L": (1, 0, 0), "R": (-1, 0, 0), "P": (0, 1, 0), "A": (0, -1, 0), "S": (0, 0, 1), "I": (0, 0, -1)}


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.text, self.tags, self.links = "", set(), []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def green_centres(image):
    """The row and column of what is drawn in green, in each panel."""
    pixels = np.asarray(image)
    dividers = np.flatnonzero((pixels == 70).all(axis=(0, 2)))[::GAP]
    return [np.argwhere((panel == GREEN).all(axis=2)).mean(axis=0) for panel in np.split(pixels, dividers, axis=1)]


def test_the_report_is_unreviewed_until_signed_and_needs_no_other_file():
    case = Case(replace(scripted_analysis(), warnings=("Slices are coarse.",)))
    page = Page(report_html(case, phantom().volume))
    for expected in ("report is unreviewed", "Slices are coarse.", RESEARCH_NOTICE, __version__, "Longest chord"):
        assert expected in page.text
    assert len(page.links) == 3 and all(link.startswith("data:image/") for link in page.links)
    text = Page(report_html(signed(case), None)).text
    assert "unreviewed" not in text.lower() and "Signed off by A. Reader" in text and "rejected (loop)" in text
    assert "show the artery mask" in text


def test_notes_and_names_stay_text(tmp_path):
    case = scripted_case()
    case.set_note(case.add(TISSUE).id, AWKWARD)
    page = Page(report_html(signed(case, "@<i>王</i>"), None, title="<u>x", patient="<s>y"))
    assert all(text in page.text for text in (AWKWARD, "@<i>王</i>", "<u>x", "<s>y"))
    assert not page.tags & {"b", "i", "u", "s"}

    write_findings_table(tmp_path / "findings.csv", case)
    with (tmp_path / "findings.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = {row["id"]: row for row in csv.DictReader(file)}
    assert (rows["A3"]["note"], rows["A3"]["signed_by"]) == (f"'{AWKWARD}", "'@<i>王</i>")
    assert rows["A3"]["volume_mm3"] == "" and float(rows["A2"]["l_mm"]) == pytest.approx(-15.1, abs=1)


def test_a_report_with_no_findings_rules_nothing_out():
    assert "does not rule out" in Page(report_html(Case(scripted_analysis({USUAL.e_out: []})), phantom().volume)).text


def test_another_scans_pictures_are_refused():
    with pytest.raises(InputError, match="not the one"):
        report_html(scripted_case(), sagittal_volume())


@pytest.mark.parametrize("letter", TOWARDS)
def test_every_picture_runs_as_its_letters_say(letter):
    """A finding shifted towards one side of the patient moves towards the edge that bears that letter."""
    case, finding = reviewed(sagittal_volume())
    shift = 4 * np.array(TOWARDS[letter])
    centre = case.analysis.arteries.mask.centre

    def ringed(point):
        moved = replace(finding, id="", sac=replace(finding.sac, centre=point))
        return green_centres(projections(case.analysis, None, [moved], {"": GREEN}))

    def outlined(point):
        return green_centres(
            close_up(case.analysis, None, replace(finding, sac=replace(finding.sac, centre=point, neck=None)), GREEN)
        )

    for before, after in ((ringed(centre), ringed(centre + shift)), (outlined(MCA), outlined(MCA - shift / 2))):
        for letters, one, other in zip(VIEWS.values(), before, after, strict=True):
            expected = dict(zip(letters, [(-1, 0), (1, 0), (0, -1), (0, 1)], strict=True)).get(letter, (0, 0))
            assert tuple(np.sign(np.trunc((other - one) / 8))) == expected


def test_rings_lie_on_the_arteries_and_the_scalp_is_left_out():
    case = scripted_case()
    finding = replace(case.finding("A1"), id="")
    image = projections(case.analysis, phantom().volume, [finding], {"": GREEN})
    pixels = np.asarray(image)
    dividers = np.flatnonzero((pixels == 70).all(axis=(0, 2)))[::GAP]
    for panel, centre in zip(np.split(pixels, dividers, axis=1), green_centres(image), strict=True):
        assert panel[tuple(centre.astype(int))].min() > 120
    assert (pixels.max(axis=2) > 20).mean() < 0.25
    assert np.asarray(close_up(case.analysis, phantom().volume, finding, GREEN))[SIDE // 2, SIDE // 2].min() > 150
