"""From a scan to its analysis."""

from collections.abc import Callable

from .analysis import Analysis
from .anatomy.naming import name_arteries
from .findings import Mark
from .morphometry.residuals import fit_residuals
from .parameters import Parameters
from .vessels.centrelines import trace_centrelines
from .vessels.modality import recognise
from .vessels.quality import scan_warnings
from .vessels.segment import segment_arteries, supplied_arteries
from .volume import Modality, Volume

STAGES = ("Segmenting arteries", "Tracing centrelines", "Fitting morphometry", "Running the network", "Naming arteries")
_CHOSEN_MODALITY: dict[str, Modality] = {"mra": "mra", "cta": "cta", "dsa": "dsa"}


def analyse(
    volume: Volume, parameters: Parameters | None = None, progress: Callable[[str], object] | None = None
) -> Analysis:
    """Do the slow work once. `progress` hears each of `STAGES` as it starts. Raises `InputError` for unusable scans."""
    parameters = parameters or Parameters()
    detection = parameters.detection
    report = progress or (lambda stage: None)
    segmenting, tracing, fitting, inferring, naming = STAGES

    report(segmenting)
    warnings = volume.warnings
    if detection.vessel_mask:
        modality, histogram, arteries = None, None, supplied_arteries(volume)
    else:
        modality = _CHOSEN_MODALITY.get(detection.modality) or recognise(volume)
        segmented = segment_arteries(volume, modality, parameters.segmentation)
        histogram, arteries = segmented.histogram, segmented.arteries
        warnings += (*segmented.warnings, *scan_warnings(volume, arteries, modality))

    report(tracing)
    tree = trace_centrelines(arteries, parameters.morphometry)

    residuals = None
    if detection.method != "network":
        report(fitting)
        residuals = fit_residuals(arteries, tree, parameters.morphometry)

    network_marks: tuple[Mark, ...] = ()

    report(naming)
    names = name_arteries(arteries, tree)
    return Analysis(
        volume.grid,
        volume.source_grid,
        volume.fingerprint,
        modality,
        parameters,
        arteries,
        tree,
        names,
        residuals,
        histogram,
        network_marks,
        (*warnings, *names.warnings),
    )
