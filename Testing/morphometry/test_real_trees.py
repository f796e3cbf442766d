"""A few real cases, to catch a change that the drawn models forgive."""

from itertools import islice

import numpy as np

from Testing.morphometry.models import DEFAULT, is_at
from Testing.validation.morphometry import cases_of, marks_in
from UIADetectionLib.files.reading import read_scan
from UIADetectionLib.parameters import Parameters
from UIADetectionLib.pipeline import find_arteries


def test_real_sacs_are_marked(data):
    found = []
    for case, arteries in islice(cases_of(data / "mra-trees", tuning=True), 8):
        marks = marks_in(arteries, DEFAULT)
        found += [any(is_at(mark, sac.centre, sac.radius_mm) for mark in marks) for sac in case.lesions]
    assert np.mean(found) >= 0.75


def test_healthy_trees_are_mostly_unmarked(data):
    cases = islice(cases_of(data / "healthy-trees", tuning=True), 8)
    marks = [mark for _, arteries in cases for mark in marks_in(arteries, DEFAULT)]
    assert len(marks) <= 3 and not any(mark.beyond_doubt for mark in marks)


def test_the_carotid_sac_of_the_dsa_comes_first(data):
    volume = read_scan(data / "scans" / "dsa-carotid-aneurysm.nrrd").volume
    assert is_at(marks_in(find_arteries(volume, Parameters()).arteries, DEFAULT)[0], (44, -64, 42), 4)
