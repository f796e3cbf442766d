import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from UIADetectionLib.findings import Mark
from UIADetectionLib.merging import merged
from UIADetectionLib.parameters import Sensitivity
from UIADetectionLib.volume import Grid
from UIADetectionLib.voxel_set import VoxelSet

GRID = Grid.aligned((1, 1, 400), 1.0)


def mark(start, mm3, score, detector="network", beyond_doubt=False):
    return Mark(VoxelSet(GRID, np.arange(start, start + mm3)), score, detector, beyond_doubt)


def listed(network, clusters=(), **sensitivity):
    findings = merged(network, clusters, Sensitivity(**sensitivity))
    return {int(finding.marked.flat[0]): (finding.tier, finding.detectors) for finding in findings}


def test_overlapping_marks_are_one_finding():
    both = listed([mark(0, 10, 0.9)], [mark(5, 30, 0.6, "morphometry")])
    assert both == {0: ("candidate", ("morphometry", "network"))}


def test_agreement_promotes_a_borderline_mark():
    borderline, cluster = [mark(0, 10, 0.3)], [mark(5, 30, 0.6, "morphometry")]
    assert listed(borderline)[0][0] == "low_confidence" and listed(borderline, cluster)[0][0] == "candidate"


def test_a_cluster_that_the_network_doubts_is_second_tier():
    assert listed([], [mark(5, 30, 0.99, "morphometry")]) == {5: ("low_confidence", ("morphometry",))}


def test_a_giant_stays_a_candidate_whatever_the_network_says():
    giant = mark(0, 300, 0.95, "morphometry", beyond_doubt=True)
    for network in ([], [mark(10, 5, 0.06)]):
        assert [tier for tier, _ in listed(network, [giant], min_confidence=0.99).values()] == ["candidate"]


def test_v_min_scales_the_networks_volume_limit():
    small = [mark(0, 5, 0.9)]
    assert listed(small) and not listed(small, v_min=120)


def test_a_cluster_does_not_join_two_sacs():
    assert len(listed([mark(0, 10, 0.9), mark(15, 10, 0.9)], [mark(5, 15, 0.6, "morphometry")])) == 2


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(st.tuples(st.integers(1, 30), st.floats(0.05, 1)), max_size=8),
    st.lists(st.floats(0.1, 200), min_size=2, max_size=2).map(sorted),
    st.lists(st.floats(0, 1), min_size=2, max_size=2).map(sorted),
)
def test_loosening_only_adds_or_promotes(blobs, v_mins, confidences):
    marks = [mark(40 * row, size, score) for row, (size, score) in enumerate(blobs)]
    loose, tight = (listed(marks, v_min=v, min_confidence=c) for v, c in zip(v_mins, confidences, strict=True))
    assert tight.keys() <= loose.keys()
    assert all(loose[place][0] == "candidate" for place, (tier, _) in tight.items() if tier == "candidate")
