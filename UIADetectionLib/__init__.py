"""Finds unruptured intracranial aneurysms in angiograms. Research software, not a medical device."""

__version__ = "0.1.0"

RESEARCH_NOTICE = "Research software, not a medical device. An empty list does not rule out an aneurysm."
