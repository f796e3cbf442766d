"""All training cases on one device, and oblique patches cut from them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
import torch
from torch import Tensor

from ..network.preprocessing import DARKEST
from .corpus import CODE_STEP, TrainingCase

# Real intensities are scarce and cannot be simulated, so they are drawn more often than their number would give.
_SCAN_EMPHASIS = 2.5


@dataclass(frozen=True)
class Pose:
    """Where each patch lies: its case, its middle in LPS, and the matrix that takes patch mm to LPS mm."""

    case: Tensor
    middle: Tensor
    matrix: Tensor

    def to_patch(self, points: Tensor) -> Tensor:
        return self.turned(points - self.middle)

    def turned(self, vectors: Tensor) -> Tensor:
        """LPS vectors, a row for each patch, in the patch's frame and shaped to broadcast over its voxels."""
        # The matrix is a scaled rotation, so its inverse is a scaled transpose.
        turned = (vectors[:, None] @ self.matrix)[:, 0] / self.matrix[:, 0].square().sum(dim=1, keepdim=True)
        return turned.T[..., None, None, None]


class Store:
    def __init__(self, cases: Sequence[TrainingCase], device: torch.device) -> None:
        def tensor(values: object, dtype: torch.dtype = torch.float32) -> Tensor:
            return torch.as_tensor(np.asarray(values), dtype=dtype, device=device)

        starts = np.cumsum([0] + [case.codes.size for case in cases])
        # The label rides in the ninth bit, so that one read fetches both.
        self._voxels = torch.empty(int(starts[-1]), dtype=torch.int16, device=device)
        for case, start in zip(cases, starts, strict=False):
            codes, label = (torch.as_tensor(part.ravel(), device=device).short() for part in (case.codes, case.label))
            self._voxels[start : start + len(codes)] = codes + 256 * label
        self._starts = tensor(starts[:-1], torch.int64)
        self._shapes = tensor([case.codes.shape for case in cases], torch.int32)
        self._to_index = tensor([np.linalg.inv(case.affine)[:3] for case in cases])
        self.is_mask = tensor([case.is_mask for case in cases], torch.bool)
        self.ceiling = tensor([case.codes.max() * CODE_STEP + DARKEST for case in cases])

        numbers = np.arange(len(cases))
        self.sites = tensor(np.concatenate([case.sites for case in cases]))
        self.site_case = tensor(np.repeat(numbers, [len(case.sites) for case in cases]), torch.int64)
        self.lesions = tensor(np.concatenate([case.lesions for case in cases]))
        self.lesion_case = tensor(np.repeat(numbers, [len(case.lesions) for case in cases]), torch.int64)

        totals: Counter[str] = Counter()
        for case in cases:
            totals[case.source] += case.sites[:, 7].sum()
        share = tensor([(1 if case.is_mask else _SCAN_EMPHASIS) / totals[case.source] ** 0.7 for case in cases])
        # Twigs are so many that, left alone, they would teach that the stub of a lost branch is a sac.
        calibre = ((self.sites[:, 6] - 0.6) / 0.5).clamp(0.1, 1)
        self.growth_weights = self.sites[:, 7] * calibre * share[self.site_case]
        self.visit_weights = (self.sites[:, 7] + 0.15) * share[self.site_case]
        self.scan_weights = self.visit_weights * ~self.is_mask[self.site_case]
        self.has_scans = not all(case.is_mask for case in cases)

    def read(self, pose: Pose, points: Tensor) -> tuple[Tensor, Tensor]:
        """Trilinear intensities and labels at the patch points. Outside a case's crop both are 0."""
        to_index = self._to_index[pose.case]
        matrix = to_index[..., :3] @ pose.matrix
        origin = (to_index[..., :3] * pose.middle[:, None]).sum(dim=2) + to_index[..., 3]
        shape = self._shapes[pose.case]
        strides = torch.stack([shape[:, 1] * shape[:, 2], shape[:, 2], torch.ones_like(shape[:, 2])]).long()
        flat_points = points.flatten(1)
        corner, inside, fractions = self._starts[pose.case, None], None, []
        for axis in range(3):
            index = torch.addcmul(origin[:, axis, None], matrix[:, axis, 0, None], flat_points[0])
            index.addcmul_(matrix[:, axis, 1, None], flat_points[1]).addcmul_(matrix[:, axis, 2, None], flat_points[2])
            clamped = index.clamp(min=0).minimum(shape[:, axis, None] - 1.001)
            within = (index - clamped).abs() <= 0.5
            inside = within if inside is None else inside & within
            whole = clamped.long()
            corner = corner + whole * strides[axis, :, None]
            fractions.append(clamped - whole)

        reads = [
            self._voxels[corner + (strides[0] * k + strides[1] * j + i)[:, None]]
            for k, j, i in product((0, 1), repeat=3)
        ]
        layers = [torch.stack([read & 255, read >> 8]).float() for read in reads]
        for fraction in reversed(fractions):
            layers = [torch.lerp(low, high, fraction) for low, high in zip(layers[::2], layers[1::2], strict=True)]
        codes, label = layers[0]
        cubes = (len(pose.case), *points.shape[2:])
        return ((codes * CODE_STEP + DARKEST) * inside).view(cubes), (label * inside).view(cubes)
