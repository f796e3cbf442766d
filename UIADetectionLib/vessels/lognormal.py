"""The paper's threshold: lognormal curves fitted to the logarithm of a histogram's counts.

Intensities are shares of the histogram's range. Local resegmentation fits a thousand histograms, so every function
takes a batch: `curves` is histograms x classes x (height, mode, sigma), with tissue first and blood second.
"""

from __future__ import annotations

import numpy as np

from ..volume import Array

# The lowest, then the highest, mode and sigma of each class. In Hounsfield units bone is brighter than blood.
BOUNDS = {
    2: np.array([[(0.02, 0.1), (0.5, 0.01)], [(1 / 3, 1.5), (0.92, 0.5)]]),
    3: np.array([[(0.02, 0.1), (0.15, 0.05), (0.5, 0.05)], [(0.12, 1.0), (0.45, 0.6), (0.95, 1.0)]]),
}
STARTS = (0.25, 0.5, 0.75)
ITERATIONS = 60


def bin_shares(count: int) -> Array:
    return (np.arange(count) + 0.5) / count


def evaluate(curves: Array, x: Array) -> Array:
    """The paper's f_i, written with its mode and its value there: histograms x classes x points."""
    height, mode, sigma = np.moveaxis(curves, -1, 0)[..., None]
    return np.asarray(height * np.exp(-(np.log(x[..., None, :] / mode) ** 2) / (2 * sigma**2)))


def fit_curves(counts: Array, classes: int, skipped: int) -> Array:
    """The curves with least absolute error, from fixed starts, leaving out `skipped` bins at each end."""
    used = slice(skipped, counts.shape[1] - skipped)
    x, y = bin_shares(counts.shape[1])[used], np.log(np.maximum(counts[:, used], 1))
    low, high = np.zeros((2, len(y), classes, 3))
    low[..., 1:], high[..., 1:] = BOUNDS[classes]
    low[..., 0], high[..., 0] = 1e-3, 1.5 * y.max(axis=1, keepdims=True) + 1
    fits, errors = zip(*(_descend(low + start * (high - low), low, high, x, y) for start in STARTS), strict=True)
    return np.asarray(np.array(fits)[np.argmin(errors, axis=0), np.arange(len(y))])


def _descend(curves: Array, low: Array, high: Array, x: Array, y: Array) -> tuple[Array, Array]:
    """Levenberg-Marquardt, reweighted towards absolute error. SciPy's takes one problem at a time."""
    damping = np.ones(len(y))
    for _ in range(ITERATIONS):
        values = evaluate(curves, x)
        residual = y - values.sum(axis=1)
        height, mode, sigma = np.moveaxis(curves, -1, 0)[..., None]
        z = np.log(x / mode) / sigma
        slopes = np.stack([values / height, values * z / (sigma * mode), values * z**2 / sigma], axis=2)
        weight = 1 / np.maximum(np.abs(residual), 0.05)
        pull = np.einsum("hcpx,hx->hcp", slopes, weight * residual)
        pinned = ((curves <= low) & (pull < 0)) | ((curves >= high) & (pull > 0))
        slopes = (slopes * ~pinned[..., None]).reshape(len(y), -1, len(x))
        weighted = slopes * weight[:, None]
        normal = weighted @ slopes.transpose(0, 2, 1)
        normal += np.eye(normal.shape[1]) * (normal * damping[:, None, None] + 1e-6)
        step = np.linalg.solve(normal, weighted @ residual[..., None])
        trial = np.clip(curves + step.reshape(curves.shape), low, high)
        better = _error(trial, x, y) < np.abs(residual).sum(axis=1)
        curves = np.where(better[:, None, None], trial, curves)
        damping = np.clip(damping * np.where(better, 0.3, 4), 1e-6, 1e6)
    return curves, _error(curves, x, y)


def _error(curves: Array, x: Array, y: Array) -> Array:
    return np.asarray(np.abs(y - evaluate(curves, x).sum(axis=1)).sum(axis=1))


def _first_zero(curves: Array, order: int, falling: bool) -> Array:
    """Where a derivative of tissue plus blood first changes sign between their modes; half way if it never does."""
    x = np.linspace(curves[:, 0, 1], curves[:, 1, 1], 400, axis=1)
    positive = np.diff(evaluate(curves[:, :2], x).sum(axis=1), order) > 0
    crossing = (positive[:, :-1] == falling) & (positive[:, 1:] != falling)
    return np.asarray(x[np.arange(len(x)), np.where(crossing.any(axis=1), crossing.argmax(axis=1) + 2, 200)])


def inflection(curves: Array) -> Array:
    return _first_zero(curves, 2, falling=False)


def vessel_threshold(curves: Array, k_t: float) -> Array:
    """T_v: from the knee x_3 towards the vessel mode, the further the higher the vessel curve stands."""
    knee = _first_zero(curves, 3, falling=True)
    ratio = curves[:, 1, 0] / (curves[:, 0, 0] + curves[:, 1, 0])
    return np.asarray(knee + (curves[:, 1, 1] - knee) * ratio**k_t)


def bone_threshold(curves: Array) -> Array:
    """With three classes: half way from the mode of blood to that of bone."""
    return np.asarray(curves[:, 1:, 1].mean(axis=1))
