"""A reader's verdicts and edits, laid over an analysis."""
