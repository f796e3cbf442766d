"""The training-free detector: voxels further from the centreline than their artery explains."""
