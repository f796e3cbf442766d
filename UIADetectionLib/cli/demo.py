"""`uiadetect demo`: the whole job on a synthetic head."""

import argparse
import time
from pathlib import Path

import numpy as np
import SimpleITK as sitk

from .. import RESEARCH_NOTICE
from ..errors import InputError
from ..files.report.projections import projections
from ..files.results import Source, write_results
from ..itk_images import to_image
from ..pipeline import analyse
from ..simulation.phantom import head_phantom


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--output", type=Path, default=Path("demo-results"), metavar="OUT", help="Default: demo-results."
    )


def run(options: argparse.Namespace) -> int:
    phantom = head_phantom()
    start = time.perf_counter()
    analysis = analyse(phantom.volume)
    findings = analysis.candidates()
    seconds = time.perf_counter() - start

    scan, folder, picture = (options.output / name for name in ("phantom.nrrd", "phantom", "phantom.png"))
    try:
        folder.mkdir(parents=True, exist_ok=True)
        projections(analysis, phantom.volume).save(picture)
        sitk.WriteImage(to_image(phantom.volume.voxels, phantom.volume.grid), scan)
        write_results(folder, phantom.volume, analysis, {"analyse": seconds}, source=Source(scan))
    except (OSError, RuntimeError) as error:
        raise InputError(f"The demo cannot write to {options.output}.") from error

    print(f"Analysed a synthetic head with {len(phantom.aneurysms)} aneurysms in {seconds:.1f} s.")
    for finding in findings:
        size = f"{finding.sac.measurements['max_diameter_mm']:.1f} mm" if finding.sac else "not measured"
        hits = [a for a in phantom.aneurysms if np.linalg.norm(a.centre - finding.position) <= a.diameter_mm / 2]
        truth = f"truly {hits[0].site}, {hits[0].diameter_mm:.1f} mm" if hits else "a false mark"
        print(f"  {finding.id} ({finding.tier.replace('_', ' ')}): {finding.site}, {size}; {truth}")
    print(f"Picture: {picture}\nReport:  {folder / 'report.html'}\n{RESEARCH_NOTICE}")
    return 0
