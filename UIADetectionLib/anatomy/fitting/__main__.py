"""Refits the shipped atlas: `python -m UIADetectionLib.anatomy.fitting DATA`."""

import argparse
from pathlib import Path

from ...resources import resource
from ..atlas import FILE_NAME
from .examples import read_examples
from .fit import fit_atlas

parser = argparse.ArgumentParser(description="Fit the atlas that names arteries.")
parser.add_argument("data", type=Path, help="The folder that holds named-trees and healthy-trees.")
parser.add_argument("-o", "--output", type=Path, default=resource(FILE_NAME))
options = parser.parse_args()
named, by_territory = read_examples(options.data)
fit_atlas(list(named.values()), by_territory).save(options.output)
