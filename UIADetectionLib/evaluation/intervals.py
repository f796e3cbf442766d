"""95% confidence intervals that allow for several lesions, or scans, of one patient."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypedDict

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from ..volume import Array

_Z = 1.959964
_RESAMPLES = 2000


class Estimate(TypedDict):
    """`value` is None where there is nothing to estimate it from; `n` is what it was taken over."""

    value: float | None
    ci95: list[float] | None
    n: int


def share(successes: ArrayLike, trials: ArrayLike, patients: Sequence[str]) -> Estimate:
    """Wilson's interval, on the number of independent trials that the spread between patients implies.

    A bootstrap would give "100% to 100%" for ten lesions found of ten.
    """
    hits, tries = _by_patient(successes, trials, patients)
    if not tries.sum():
        return Estimate(value=None, ci95=None, n=0)
    value = float(hits.sum() / tries.sum())
    if 0 < value < 1:
        size = tries.sum() / _design_effect(hits, tries, value * (1 - value))
    else:  # No spread to learn from, so each patient counts once.
        size = tries.sum() ** 2 / (tries**2).sum()
    centre = value + _Z**2 / (2 * size)
    reach = _Z * np.sqrt(value * (1 - value) / size + _Z**2 / (4 * size**2))
    bounds = np.clip(np.array([centre - reach, centre + reach]) / (1 + _Z**2 / size), 0, 1)
    return Estimate(value=value, ci95=bounds.tolist(), n=int(tries.sum()))


def rate(counts: ArrayLike, patients: Sequence[str]) -> Estimate:
    """Events a case: Poisson's exact interval, widened where they bunch in some patients."""
    events, cases = _by_patient(counts, np.ones(len(patients)), patients)
    value = float(events.sum() / cases.sum())
    effect = _design_effect(events, cases, value) if value else 1.0
    count = events.sum() / effect
    bounds = np.array([special.gammaincinv(count, 0.025) if count else 0, special.gammaincinv(count + 1, 0.975)])
    return Estimate(value=value, ci95=(bounds * effect / cases.sum()).tolist(), n=int(cases.sum()))


def bootstrapped(statistic: Callable[[Array], float], rows: ArrayLike, patients: Sequence[str]) -> Estimate:
    """A statistic of the rows, with percentiles over resampled patients. Under five patients give no interval."""
    rows = np.asarray(rows, float)
    value = float(statistic(rows)) if len(rows) else np.nan
    if np.isnan(value):
        return Estimate(value=None, ci95=None, n=len(rows))
    names, patient = np.unique(patients, return_inverse=True)
    if len(names) < 5:
        return Estimate(value=value, ci95=None, n=len(rows))
    draws = np.random.default_rng(0).multinomial(len(names), np.full(len(names), 1 / len(names)), _RESAMPLES)
    values = [statistic(np.repeat(rows, times[patient], axis=0)) for times in draws]
    return Estimate(value=value, ci95=np.nanpercentile(values, [2.5, 97.5]).tolist(), n=len(rows))


def _by_patient(counts: ArrayLike, trials: ArrayLike, patients: Sequence[str]) -> tuple[Array, Array]:
    patient = np.unique(patients, return_inverse=True)[1]
    return np.bincount(patient, np.asarray(counts, float)), np.bincount(patient, np.asarray(trials, float))


def _design_effect(counts: Array, trials: Array, variance_of_one: float) -> float:
    """The variance between patients over that of independent trials, and never below one."""
    residuals = counts - trials * counts.sum() / trials.sum()
    return max(float((residuals**2).sum() / (trials.sum() * variance_of_one)), 1.0)
