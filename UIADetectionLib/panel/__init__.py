"""The Qt widgets of the Slicer module."""
