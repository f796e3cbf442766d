"""Settling between a scene's review of a case and its results folder's."""

from __future__ import annotations

import zlib
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from ..files import atomic
from ..files.review_file import read_review, review_to_text, write_review
from ..review.record import Review


def review_in(folder: Path, fingerprint: str) -> Review | None:
    review = read_review(folder)
    return review if review and review.fingerprint == fingerprint else None


def reconciled(ours: Review, folder: Path, prefer_folder: Callable[[str], bool]) -> Review:
    """The review to go on with. If both hold work and differ, the reader chooses; the other is kept in the folder."""
    theirs = review_in(folder, ours.fingerprint)
    if theirs and (_decisions(theirs) == _decisions(ours) or not _holds_work(ours)):
        return theirs
    if theirs and _holds_work(theirs):
        question = (
            f"The scene and the folder {folder.name} hold different reviews of this scan.\n\n"
            f"Scene: {_summary(ours)}\nFolder: {_summary(theirs)}\n\n"
            "The one that you do not choose is kept in the folder under another name."
        )
        ours, other = (theirs, ours) if prefer_folder(question) else (ours, theirs)
        content = review_to_text(other).encode(errors="replace")
        atomic.write_bytes(folder / f"review.earlier-{zlib.crc32(content):08x}.json", content, durable=True)
    if _holds_work(ours):
        write_review(folder, ours)
    return ours


def _holds_work(review: Review) -> bool:
    return bool(review.annotations or review.answers or review.sign_off)


def _decisions(review: Review) -> str:
    return review_to_text(replace(review, places=()))


def _summary(review: Review) -> str:
    verdicts = ", ".join(f"{id} {annotation.verdict_text}" for id, annotation in review.annotations.items())
    signed = f"signed by {review.sign_off.reader}" if review.sign_off else "not signed"
    return f"{verdicts or 'no verdicts'}; {signed}"
