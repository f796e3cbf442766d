"""Splitting by patient."""

import hashlib


def patient_fold(patient: str, folds: int) -> int:
    """A patient's fold, the same in every data set and on every machine."""
    return int.from_bytes(hashlib.sha256(patient.encode()).digest()[:4], "big") % folds


def is_held_out(patient: str) -> bool:
    """The third of patients on whom nothing is tuned, and on whom the published figures are measured."""
    return patient_fold(patient, 3) == 0
