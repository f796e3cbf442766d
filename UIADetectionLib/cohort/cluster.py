"""Runs cases on a Dask cluster whose workers see the same files at the same paths."""

from __future__ import annotations

from collections.abc import Iterator
from concurrent.futures import CancelledError

from ..errors import InputError
from .job import CRASHED, Job, Outcome, fail, run_job
from .workers import Task

CONNECT_TIMEOUT_S = 10


def run_on_cluster(jobs: list[Job], address: str, task: Task = run_job) -> Iterator[Outcome]:
    """One outcome for each job. The scheduler gives a dead worker's cases to another, a few times over."""
    try:
        from distributed import Client, KilledWorker, as_completed
    except ImportError as error:
        raise InputError('--scheduler needs Dask; install it with: pip install "distributed>=2025.1"') from error
    try:
        client = Client(address, timeout=CONNECT_TIMEOUT_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}.") from error
    with client:
        job_of = {client.submit(_run_where_files_are, task, job, pure=False): job for job in jobs}
        for future in as_completed(job_of, loop=client.loop):
            job = job_of.pop(future)
            try:
                outcome = future.result()
            except KilledWorker:
                outcome = fail(job, CRASHED)
            except CancelledError as error:
                raise InputError("The connection to the Dask scheduler was lost; the same command resumes.") from error
            except InputError as error:
                outcome = fail(job, str(error))
            except Exception as error:
                cause = f"{type(error).__name__}; it needs the same version of UIADetection"
                outcome = fail(job, f"A Dask worker could not run the case ({cause}).")
            yield outcome


def _run_where_files_are(task: Task, job: Job) -> Outcome:
    """Otherwise a worker would make the output folder on its own disk, where nobody looks."""
    if not job.folder.parent.is_dir():
        raise InputError("A Dask worker cannot see the output folder; the cluster needs a shared file system.")
    return task(job)
