"""Ready sentences for the reader's own report. They say no more than the reader has decided."""

from __future__ import annotations

from ..anatomy.sites import OTHER_POSTERIOR
from ..findings import UNDETERMINED
from .case import Case

TREATMENTS = {"coil": "Coiled", "clip": "Clipped"}
SIZES = {"max_diameter_mm": ("maximum diameter", " (3D)"), "neck_max_mm": ("neck", "")}
EXTENTS = ("extent_ap_mm", "extent_tr_mm", "extent_cc_mm")


def finding_sentence(case: Case, id: str) -> str:
    """Such as "Saccular aneurysm of the left MCA: maximum diameter 5.8 mm (3D), neck 3.4 mm, ..."."""
    finding, annotation = case.finding(id), case.annotation(id)
    site = "posterior circulation" if finding.site == OTHER_POSTERIOR else finding.site
    where = "at an undetermined site" if site == UNDETERMINED else f"of the {site}"
    if annotation.verdict == "rejected":
        cause = "" if annotation.reason == "other" else f" ({annotation.reason})"
        return f"The candidate {where} is not an aneurysm{cause}."
    if annotation.verdict == "treated":
        # What still fills with blood is not the size of the aneurysm.
        return f"{TREATMENTS[annotation.reason or '']} aneurysm {where}."
    kind = f"{finding.sac.shape} aneurysm" if finding.sac else "aneurysm"
    subject = {"accepted": kind.capitalize(), "uncertain": f"Possible {kind}", None: "Unreviewed candidate"}
    measured = finding.sac.measurements if finding.sac else {}
    sizes = [
        f"{name} {measured[key]:.1f} mm{' (calliper)' if key in annotation.callipers else method}"
        for key, (name, method) in SIZES.items()
        if measured.get(key)
    ]
    # The extents belong to the outline, which a reader who overrode the diameter has disagreed with.
    if all(measured.get(key) for key in EXTENTS) and "max_diameter_mm" not in annotation.callipers:
        sizes.append(" × ".join(f"{measured[key]:.1f}" for key in EXTENTS) + " mm (AP × TR × CC)")
    return f"{subject[annotation.verdict]} {where}{': ' if sizes else ''}{', '.join(sizes)}."


def case_summary(case: Case) -> str:
    """A line for each accepted, uncertain or treated finding, and one for what is still open."""
    reported = [*case.judged("accepted"), *case.judged("uncertain"), *case.judged("treated")]
    lines = [finding_sentence(case, finding.id) for finding in reported]
    if count := len(case.pending):
        lines.append(f"{count} {'candidate has' if count == 1 else 'candidates have'} not been reviewed.")
    elif not lines and case.sign_off:
        lines.append("The reader recorded no aneurysm.")
    elif not lines:
        outcome = "No candidate was accepted" if case.judged("rejected") else "The software marked no candidate"
        lines.append(f"{outcome}, which does not rule out an aneurysm.")
    if count := len(case.judged(None)) - len(case.pending):
        lines.append(f"{count} low-confidence {'finding has' if count == 1 else 'findings have'} not been reviewed.")
    return "\n".join(lines)
