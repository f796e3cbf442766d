"""The one line that says where the scan in view stands. A failure never reads as an empty list, nor that as normal."""

from __future__ import annotations

from typing import Literal

from .workspace import Workspace

Tone = Literal["error", "neutral", "good"]


def status_of(workspace: Workspace) -> tuple[str, Tone]:
    node, case = workspace.volume_node, workspace.case
    if not node:
        return "Choose an angiogram and press Detect, or open results.", "neutral"
    if workspace.run and node is workspace.run.nodes[0]:
        return f"{workspace.run.child.stage or 'Starting'}…", "neutral"
    if failure := workspace.failures.get(node):
        remains = "The list is from the earlier detection." if case else "This scan has not been analysed."
        return f"Detection failed. {failure} {remains}", "error"
    if workspace.unavailable:
        return workspace.unavailable, "error"
    if not case:
        return "Not analysed yet. Press Detect.", "neutral"
    if workspace.current and workspace.current.is_measuring:
        return "Measuring the new findings…", "neutral"
    if case.sign_off:
        return f"Signed off by {case.sign_off.reader}, {case.sign_off.time[:16].replace('T', ' ')}.", "good"
    first_tier = sum(finding.tier == "candidate" for finding in case.findings)
    quiet = len(case.judged(None)) - len(case.pending)
    others = f" {quiet} low-confidence to look at." if quiet else ""
    if not first_tier:
        return f"No candidate at these settings. That does not rule out an aneurysm: read the scan.{others}", "neutral"
    if case.pending:
        return f"{len(case.pending)} of {first_tier} to review.{others}", "neutral"
    return f"Every candidate has a verdict.{others} Check the MIP for misses, then sign off.", "neutral"
