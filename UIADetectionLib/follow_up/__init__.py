"""Two scans of one patient: which aneurysms are new, and which have grown."""

from .comparison import Comparison, Pair, compare
from .visit import Visit

__all__ = ["Comparison", "Pair", "Visit", "compare"]
