"""From two paths, each a scan or a case's folder of results, to their comparison."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ..errors import InputError
from ..files import findings_file, results
from ..files.reading import Identity, Scan, read_scan
from ..parameters import Parameters
from ..pipeline import analyse
from ..review.case import Case
from .comparison import Comparison, compare
from .visit import Visit, check_headers

STAGES = ("Reading the scans", "Analysing the earlier scan", "Analysing the later scan", "Comparing")
_NAMES = ("Earlier", "Later")


def compare_paths(
    earlier: Path,
    later: Path,
    parameters: Parameters | None = None,
    series: tuple[str | None, str | None] = (None, None),
    progress: Callable[[str], object] = lambda stage: None,
) -> Comparison:
    """`parameters` and `series` apply to scans. A folder of results keeps its own, and brings its review."""
    parameters = parameters or Parameters()
    progress(STAGES[0])
    inputs = []
    for name, path, chosen in zip(_NAMES, (earlier, later), series, strict=True):
        with _naming(name):
            inputs.append(_read(Path(path), chosen, parameters))
    identities = [scan.identity if scan else Identity() for scan, _ in inputs]
    check_headers(*identities)  # Before the slow work.

    visits = []
    for name, stage, (scan, case), identity in zip(_NAMES, STAGES[1:3], inputs, identities, strict=True):
        progress(stage)
        if case is None:
            assert scan is not None
            with _naming(name):
                case = Case(analyse(scan.volume, parameters))
        visits.append((case, scan, identity))
    if visits[0][0].analysis.fingerprint == visits[1][0].analysis.fingerprint:
        raise InputError("The earlier and the later scan are the very same scan.")
    progress(STAGES[3])
    return compare(*(_visit(*each) for each in visits))


@contextmanager
def _naming(name: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{name} scan: {error}") from error


def _read(path: Path, series: str | None, parameters: Parameters) -> tuple[Scan | None, Case | None]:
    if not (path / findings_file.NAME).is_file():
        return read_scan(path, series, mask=parameters.detection.vessel_mask), None
    case, source = results.read_case(path), results.read_source(path)
    if source is None:
        return None, case
    scan = read_scan(source.path, source.series, mask=case.analysis.modality is None)
    case.check_scan(scan.volume)
    return scan, case


def _visit(case: Case, scan: Scan | None, identity: Identity) -> Visit:
    """With the candidates, and the second tier's findings that the reader judged; never the rejected ones."""
    analysis = case.analysis
    verdicts = ((each, case.annotation(each.id).verdict) for each in case.findings)
    kept = (each for each, verdict in verdicts if verdict != "rejected" and (verdict or each.tier == "candidate"))
    volume = scan.volume if scan and analysis.modality else None
    return Visit(analysis.arteries, tuple(kept), analysis.modality, identity, volume, analysis.warnings)
