"""Accepted findings as a DICOM segmentation and measurement report."""
