"""Scoring results against known aneurysms."""
