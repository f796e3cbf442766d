"""Two detectors, one list."""

from collections.abc import Sequence
from dataclasses import replace

from .findings import Finding, Mark
from .parameters.sensitivity import PAPER_V_MIN, Sensitivity

# A network mark under this share of the minimum confidence is listed only where morphometry agrees.
_SECOND_TIER_SHARE = 0.4
# What a cluster that the network did not see can score at most.
_DOUBTED_CLUSTER_SCORE = 0.1
# The detectors mostly err in different places, so agreement multiplies a mark's odds.
_AGREEMENT_ODDS = 4.0


def clusters_alone(clusters: Sequence[Mark]) -> list[Finding]:
    return [Finding("", mark.voxels, mark.score, "candidate", ("morphometry",)) for mark in clusters]


def merged(network_marks: Sequence[Mark], clusters: Sequence[Mark], sensitivity: Sensitivity) -> list[Finding]:
    """Unnamed findings. A cluster joins the network marks that it overlaps, and never joins them to each other."""
    smallest = sensitivity.network_v_min * sensitivity.v_min / PAPER_V_MIN
    confident = sensitivity.min_confidence
    findings, joined = [], set()
    for mark in network_marks:
        agreeing = [cluster for cluster in clusters if cluster.voxels.overlaps(mark.voxels)]
        joined.update(agreeing)
        if agreeing or (mark.voxels.volume_mm3 >= smallest and mark.score >= _SECOND_TIER_SHARE * confident):
            giants = [cluster for cluster in agreeing if cluster.beyond_doubt]
            odds = _AGREEMENT_ODDS if agreeing else 1
            mark = replace(mark, score=odds * mark.score / (odds * mark.score + (1 - mark.score)))
            best = max([mark, *giants], key=lambda each: each.score)
            findings.append(
                Finding(
                    "",
                    best.voxels,
                    best.score,
                    "candidate" if giants or mark.score >= confident else "low_confidence",
                    ("morphometry", "network") if agreeing else ("network",),
                )
            )
    for cluster in clusters:
        if cluster not in joined:
            score = cluster.score * (1 if cluster.beyond_doubt else _DOUBTED_CLUSTER_SCORE)
            stands = cluster.beyond_doubt or score >= confident
            findings.append(
                Finding("", cluster.voxels, score, "candidate" if stands else "low_confidence", ("morphometry",))
            )
    return findings
