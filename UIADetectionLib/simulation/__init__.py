"""Synthetic anatomy and scans, for the phantom and for training."""
