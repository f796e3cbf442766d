"""uiadetect measure: isolate and measure the aneurysm at one point."""

from __future__ import annotations

import argparse
import json
import re
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

import numpy as np

from .. import RESEARCH_NOTICE, __version__
from ..anatomy.sites import SITES
from ..errors import InputError
from ..files.findings_file import finding_json
from ..files.reading import read_scan
from ..findings import Finding, NeckPlane
from ..parameters import Parameters
from ..pipeline import analyse
from ..sacs.isolation import isolate_sac
from ..sacs.risk import POPULATIONS, QUESTIONS, Answers, elapss, phases
from ..vessels.segment import include_around
from ..volume import Array
from ..voxel_set import VoxelSet
from .json_output import json_path, write_output

FORMAT_VERSION = 1


def add_arguments(parser: argparse.ArgumentParser) -> None:
    # Before Python 3.14, argparse takes "-3,4,5" for an option.
    parser._negative_number_matcher = re.compile(r"-\.?\d")
    add = parser.add_argument
    add("image", type=Path, metavar="IMAGE", help="An image file or a DICOM folder.")
    add("--at", required=True, type=_triple, metavar="L,P,S", help="A point in the sac, in LPS millimetres.")
    add("-o", "--output", type=json_path, metavar="FILE", help="Write the JSON to this file as well as printing it.")
    add("--series", help="The DICOM series, by number or UID.")
    declared = Parameters().declarations()
    add("--vessel-mask", action="store_true", help=declared["vessel_mask"].help)
    add("--modality", default="auto", choices=declared["modality"].choices, help=declared["modality"].help)
    add = parser.add_argument_group("corrections").add_argument
    add("--neck-centre", type=_triple, metavar="L,P,S", help="A point on your own neck plane.")
    add("--neck-normal", type=_triple, metavar="L,P,S", help="That plane's normal, pointing at the dome.")
    add("--outline", type=Path, metavar="FILE", help="An image whose non-zero voxels are your own outline of the sac.")
    add = parser.add_argument_group("answers for PHASES and ELAPSS").add_argument
    add("--site", choices=SITES, metavar="SITE", help=f"The site that you confirm: {', '.join(SITES)}.")
    add("--population", choices=POPULATIONS)
    add("--age", type=int, metavar="YEARS")
    for key in ("hypertension", "earlier_haemorrhage", "irregular", "extradural", "treated"):
        add(f"--{key.replace('_', '-')}", action=argparse.BooleanOptionalAction, help=f"{QUESTIONS[key]}.")


def run(options: argparse.Namespace) -> int:
    heading = {"format_version": FORMAT_VERSION, "version": __version__, "notice": RESEARCH_NOTICE}
    try:
        content = heading | {"status": "ok", "error": None} | _measured(options)
    except InputError as error:
        if options.output:
            write_output(options.output, heading | {"status": "failed", "error": str(error)})
        raise
    if options.output:
        write_output(options.output, content)
    print(json.dumps(content, indent=2))
    return 0


def _triple(text: str) -> Array:
    try:
        return np.asarray_chkfinite(text.split(","), float).reshape(3)
    except ValueError:
        raise argparse.ArgumentTypeError("must be three numbers with commas between, such as -12.5,30,8") from None


def _measured(options: argparse.Namespace) -> dict[str, Any]:
    answers = Answers(**{member.name: getattr(options, member.name) for member in fields(Answers)})
    if (options.neck_centre is None) != (options.neck_normal is None):
        raise InputError("A neck plane needs both --neck-centre and --neck-normal.")
    neck = None if options.neck_centre is None else NeckPlane(options.neck_centre, options.neck_normal)
    outline = None
    if options.outline:
        drawn = read_scan(options.outline, mask=True).volume
        outline = VoxelSet.from_dense(drawn.voxels != 0, drawn.grid)

    volume = read_scan(options.image, options.series, mask=options.vessel_mask).volume
    settings = Parameters().changed(method="morphometry", modality=options.modality, vessel_mask=options.vessel_mask)
    analysis = analyse(volume, settings)
    arteries = analysis.arteries if options.vessel_mask else include_around(volume, analysis.arteries, options.at)
    sac = isolate_sac(arteries, options.at, neck=neck, outline=outline)
    site = answers.site or analysis.site_at(sac.neck.centre if sac.neck else sac.centre)
    finding = finding_json(Finding("A1", sac.voxels, 1.0, "candidate", ("reader",), site, sac))
    scores = {score.__name__: asdict(score(sac, answers)) for score in (phases, elapss)}
    return {"warnings": list(analysis.warnings), **finding, **scores}
