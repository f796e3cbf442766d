"""One case from its input to its folder of results, wherever it runs."""

from __future__ import annotations

import json
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .. import pipeline
from ..errors import InputError
from ..files import analysis_file, results
from ..files.findings_file import read_findings
from ..files.reading import read_scan
from ..parameters import Parameters
from .signature import content_of, digest, file_digest, location_of, software

Record = dict[str, Any]
"""The content of a findings.json."""

STAGES = ("Reading the scan", *pipeline.STAGES, "Writing results")
UNFINISHED = "The analysis has not finished: it is still running, or it was stopped or crashed."
CRASHED = "The process that analysed this case crashed or was killed, perhaps for lack of memory."


@dataclass(frozen=True)
class Settings:
    """All that decides a case's results, apart from its input."""

    parameters: Parameters
    series: str | None = None
    analysis_only: bool = False

    def signature(self) -> str:
        values = self.parameters.values()
        if (model := Path(values["model"])).is_file():
            values["model"] = file_digest(model).hex()
        numbers = {name: float(value) for name, value in values.items() if not isinstance(value, str)}
        return digest(json.dumps([software(), values | numbers, self.series, self.analysis_only]).encode())


@dataclass(frozen=True)
class Job:
    path: Path
    folder: Path
    settings: Settings
    redo: bool = False

    @property
    def source(self) -> results.Source:
        return results.Source(self.path, self.settings.series)


@dataclass(frozen=True)
class Outcome:
    folder: Path
    record: Record
    resumed: bool = False

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def ok(self) -> bool:
        return bool(self.record["status"] == "ok")


def run_job(job: Job, progress: Callable[[str], object] | None = None) -> Outcome:
    """Analyse a case unless its results are up to date. Whatever goes wrong is recorded as its failure."""
    try:
        if not job.redo and _is_current(job, record := stored_record(job.folder)):
            return Outcome(job.folder, record, resumed=True)
        # No handler runs after a kill or a crash in compiled code, so the failure is written beforehand.
        fail(job, UNFINISHED)
        return Outcome(job.folder, _detect(job, progress or (lambda stage: None)))
    except InputError as error:
        return fail(job, str(error))
    except MemoryError:
        return fail(job, "There is not enough memory for this scan; crop it to the head or run fewer --jobs.")
    except OSError as error:
        return fail(job, f"A file could not be read or written: {error.strerror}.")
    except Exception as error:
        message = f"UIADetection met an unexpected {type(error).__name__}; findings.json has the details to report."
        return fail(job, message, traceback=traceback.format_exc())


def fail(job: Job, message: str, **details: str) -> Outcome:
    """Record a failure in place of any earlier results. It counts even if the case's folder cannot be written."""
    # The earlier content is carried over, so that the folder, which may hold a review, goes to no other scan.
    origin = {"location": location_of(job.path), "content": origin_of(stored_record(job.folder)).get("content")}
    try:
        record = results.write_failure(job.folder, message, source=job.source, extra={"input": origin, **details})
    except OSError as error:
        record = {"status": "failed", "error": f"The case's folder cannot be written: {error.strerror}."}
    return Outcome(job.folder, record)


def stored_record(folder: Path) -> Record:
    """Empty where there is none that can be read."""
    try:
        return read_findings(folder)
    except (InputError, OSError):
        return {}


def origin_of(record: Record) -> dict[str, Any]:
    """The signatures of the input and the settings behind a record."""
    return record.get("input") or {}


def _is_current(job: Job, record: Record) -> bool:
    origin = origin_of(record)
    expected = (analysis_file.NAME,) if job.settings.analysis_only else results.DETECTION_FILES
    return bool(
        record.get("status") == "ok"
        and origin.get("location") == location_of(job.path)
        and origin.get("settings") == job.settings.signature()
        and all((job.folder / name).is_file() for name in expected)
        and origin.get("content")
        and origin["content"] == content_of(job.path)
    )


def _detect(job: Job, progress: Callable[[str], object]) -> Record:
    settings = job.settings
    start = time.perf_counter()
    progress(STAGES[0])
    scan = read_scan(job.path, settings.series, mask=settings.parameters.detection.vessel_mask)
    origin = {
        "location": location_of(job.path),
        "content": content_of(job.path),
        "settings": settings.signature(),
        "series": scan.series,
        "size_voxels": scan.volume.source_grid.shape[::-1],
        "spacing_mm": scan.volume.source_grid.spacing[::-1].round(4).tolist(),
    }
    read = time.perf_counter()
    analysis = pipeline.analyse(scan.volume, settings.parameters, progress)
    timings = {"read": read - start, "analyse": time.perf_counter() - read}
    progress(STAGES[-1])
    return results.write_results(
        job.folder,
        scan.volume,
        analysis,
        timings,
        source=job.source,
        extra={"input": origin},
        analysis_only=settings.analysis_only,
    )
