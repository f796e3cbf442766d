"""From a scan to its arteries and their centreline tree."""
