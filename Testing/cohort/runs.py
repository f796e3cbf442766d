"""Running `uiadetect detect`, and reading what it leaves."""

import csv
import json
import os
import subprocess
import sys
import time

from Testing.inputs.scans import artery_with_sac, save_volume
from UIADetectionLib.cli.main import main
from UIADetectionLib.cohort.job import Job, Outcome, Settings, run_job
from UIADetectionLib.parameters import Parameters

MASK_FLAGS = ["--vessel-mask", "--method", "morphometry"]
SETTINGS = Settings(Parameters().changed(vessel_mask=True, method="morphometry"))


def jobs_named(folder, *names):
    return [Job(save_volume(folder / f"{name}.nii", artery_with_sac()), folder / name, SETTINGS) for name in names]


def detect(*arguments):
    return main(["detect", *map(str, arguments), *MASK_FLAGS])


def start_detect(*arguments):
    command = [sys.executable, "-m", "UIADetectionLib.cli", "detect", *map(str, arguments), *MASK_FLAGS]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def findings(folder):
    return json.loads((folder / "findings.json").read_bytes())


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def wait_until(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def troubled_job(job):
    """`run_job`, but that a case named for it crashes, hangs, or waits to be killed the first time it is run."""

    def misbehave(stage):
        if job.folder.name == "crash":
            os._exit(139)
        if job.folder.name == "hang":
            time.sleep(600)
        if job.folder.name == "victim" and not (marker := job.folder / "pid").exists():
            marker.write_text(str(os.getpid()))
            time.sleep(600)

    return run_job(job, misbehave)


def thread_limit_job(job):
    return Outcome(job.folder, {"threads": os.environ["OMP_NUM_THREADS"]})
