"""The life of a local worker. It imports nothing numerical until its threads are limited."""

import multiprocessing
import os
import signal
import threading
from multiprocessing.connection import Connection, wait

THREAD_LIMITS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "ITK_GLOBAL_DEFAULT_NUMBER_OF_THREADS",
    "VTK_SMP_MAX_THREADS",
)


def serve(connection: Connection, threads: int) -> None:
    """Answer each function and argument that arrives with its result, until the parent ends this process."""
    os.environ.update(dict.fromkeys(THREAD_LIMITS, str(threads)))
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    while True:
        try:
            function, argument = connection.recv()
            connection.send(function(argument))
        except (EOFError, ConnectionError):
            return


def _end_with_parent() -> None:
    """A worker that outlived a killed run would write into the folders of the run that resumes it."""
    if parent := multiprocessing.parent_process():
        wait([parent.sentinel])
        os._exit(1)
