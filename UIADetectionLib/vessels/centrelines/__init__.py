"""From arteries to their centreline tree, touching vessel voxels only."""

from .trace import trace_centrelines

__all__ = ["trace_centrelines"]
