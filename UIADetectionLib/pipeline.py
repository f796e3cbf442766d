"""From a scan to its analysis."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from .analysis import Analysis
from .anatomy.naming import name_arteries
from .findings import Mark
from .morphometry.residuals import fit_residuals
from .network.detector import find_marks
from .network.preprocessing import prepare
from .parameters import Parameters
from .vessels.arteries import Arteries
from .vessels.centrelines import trace_centrelines
from .vessels.histogram import Histogram
from .vessels.intensities import content_of, without_padding
from .vessels.modality import recognise
from .vessels.quality import scan_warnings
from .vessels.segment import segment_arteries, supplied_arteries
from .volume import Modality, Volume

STAGES = ("Segmenting arteries", "Tracing centrelines", "Fitting morphometry", "Running the network", "Naming arteries")
_CHOSEN_MODALITY: dict[str, Modality] = {"mra": "mra", "cta": "cta", "dsa": "dsa"}


@dataclass(frozen=True, eq=False)
class FoundArteries:
    arteries: Arteries
    modality: Modality | None = None
    histogram: Histogram | None = None
    warnings: tuple[str, ...] = ()
    tissue: float | None = None
    """The scan's typical background."""


def find_arteries(volume: Volume, parameters: Parameters) -> FoundArteries:
    """The first stage alone."""
    if parameters.detection.vessel_mask:
        return FoundArteries(supplied_arteries(volume))
    modality = _CHOSEN_MODALITY.get(parameters.detection.modality) or recognise(volume)
    segmented = segment_arteries(volume, modality, parameters.segmentation)
    warnings = (*segmented.warnings, *scan_warnings(volume, segmented.arteries, modality))
    return FoundArteries(segmented.arteries, modality, segmented.histogram, warnings, segmented.background)


def scanned_part(volume: Volume, found: FoundArteries) -> tuple[Volume, Arteries]:
    """Without padding, whose inner face is where the field of view really cuts the arteries."""
    if found.tissue is None:
        return volume, found.arteries
    if (volume.voxels[np.ix_(*[[0, -1]] * 3)] == found.tissue).all():  # Here the blank is the background itself.
        return replace(volume, voxels=without_padding(volume.voxels)), found.arteries
    content = content_of(volume)
    return Volume(content.voxels, content.grid, content.grid), found.arteries.within(content.box)


def analyse(
    volume: Volume, parameters: Parameters | None = None, progress: Callable[[str], object] | None = None
) -> Analysis:
    """Do the slow work once. `progress` hears each of `STAGES` as it starts. Raises `InputError` for unusable scans."""
    parameters = parameters or Parameters()
    detection = parameters.detection
    report = progress or (lambda stage: None)
    segmenting, tracing, fitting, inferring, naming = STAGES

    model = None
    if detection.method != "morphometry":
        from .network.model import load_model  # Morphometry runs without onnxruntime.

        model = load_model(detection.model)

    report(segmenting)
    found = find_arteries(volume, parameters)
    scanned, arteries = scanned_part(volume, found)

    report(tracing)
    tree = trace_centrelines(arteries, parameters.morphometry)

    residuals = None
    if detection.method != "network":
        report(fitting)
        residuals = fit_residuals(arteries, tree, parameters.morphometry)

    network_marks: tuple[Mark, ...] = ()
    if model:
        report(inferring)
        network_marks = find_marks(prepare(scanned, arteries, found.modality, model.facts.preprocessing), tree, model)

    report(naming)
    names = name_arteries(arteries, tree)
    return Analysis(
        volume.grid,
        volume.source_grid,
        volume.fingerprint,
        found.modality,
        parameters,
        found.arteries,
        tree,
        names,
        residuals,
        found.histogram,
        network_marks,
        (*volume.warnings, *found.warnings, *names.warnings),
    )
