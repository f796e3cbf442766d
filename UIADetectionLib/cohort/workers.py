"""Runs cases in local processes, one case in each at a time, so that a crash costs exactly that case."""

from __future__ import annotations

import multiprocessing
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from multiprocessing.connection import wait

from ..cores import available_threads
from .job import CRASHED, Job, Outcome, fail, run_job
from .worker_process import serve

Task = Callable[[Job], Outcome]


class _Worker:
    def __init__(self, threads: int) -> None:
        context = multiprocessing.get_context("spawn")
        self.connection, theirs = context.Pipe()
        self.process = context.Process(target=serve, args=(theirs, threads), daemon=True)
        self.process.start()
        theirs.close()

    def begin(self, task: Task, job: Job, time_limit: float) -> None:
        self.job, self.deadline = job, time.monotonic() + time_limit
        with suppress(ConnectionError):  # A dead worker is noticed when its answer is awaited.
            self.connection.send((task, job))

    def finish(self) -> Outcome:
        """The answer that is waiting, or else the failure of a worker that died or ran out of time."""
        message = "The analysis ran past the time limit; crop the scan to the head or raise --time-limit."
        try:
            if self.connection.poll():
                outcome: Outcome = self.connection.recv()
                return outcome
        except (EOFError, OSError):
            message = CRASHED
        self.stop()
        return fail(self.job, message)

    def stop(self) -> None:
        self.process.kill()
        self.process.join()
        self.connection.close()


def run_in_workers(jobs: list[Job], count: int, time_limit: float, task: Task = run_job) -> Iterator[Outcome]:
    """One outcome for each job, in the order in which they end."""
    count = min(count, len(jobs))
    threads = max(1, available_threads() // count)
    waiting = deque(jobs)
    busy: list[_Worker] = []
    try:
        while waiting or busy:
            while waiting and len(busy) < count:
                busy.append(_Worker(threads))
                busy[-1].begin(task, waiting.popleft(), time_limit)
            soonest = min(worker.deadline for worker in busy)
            ready = wait([worker.connection for worker in busy], min(max(0, soonest - time.monotonic()), 60))
            for worker in [each for each in busy if each.connection in ready or each.deadline <= time.monotonic()]:
                outcome = worker.finish()
                if waiting and worker.process.is_alive():
                    worker.begin(task, waiting.popleft(), time_limit)
                else:
                    worker.stop()
                    busy.remove(worker)
                yield outcome
    finally:
        for worker in busy:
            worker.stop()
