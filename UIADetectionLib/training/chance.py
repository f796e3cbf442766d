"""Random numbers, fields and filters for a batch of cubic patches, on any device."""

import math

import torch
from torch import Tensor

from ..network.model_format import VOXEL_MM


class Chance:
    """Draws one value for each patch, shaped to broadcast over its voxels. Vectors lie along the first axis."""

    def __init__(self, generator: torch.Generator, count: int, size: int) -> None:
        self.generator, self.count, self.size, self.device = generator, count, size, generator.device
        self.steps = torch.arange(size, device=self.device, dtype=torch.float32)

    def uniform(self, low: float | Tensor, high: float | Tensor) -> Tensor:
        return low + (high - low) * torch.rand(self.count, 1, 1, 1, generator=self.generator, device=self.device)

    def log_uniform(self, low: float, high: float) -> Tensor:
        return self.uniform(math.log(low), math.log(high)).exp()

    def coin(self, probability: float) -> Tensor:
        return self.uniform(0, 1) < probability

    def normal(self, *shape: int) -> Tensor:
        return torch.randn(shape, generator=self.generator, device=self.device)

    def vector(self) -> Tensor:
        return self.normal(3, self.count, 1, 1, 1)

    def choice(self, weights: Tensor) -> Tensor:
        return torch.multinomial(weights, self.count, replacement=True, generator=self.generator)

    def rotation(self) -> Tensor:
        """Evenly drawn from all rotations and mirrorings."""
        first, second = self.normal(2, self.count, 3)
        first = torch.nn.functional.normalize(first)
        second = torch.nn.functional.normalize(torch.linalg.cross(first, second))
        third = torch.linalg.cross(first, second) * self.normal(self.count, 1).sign()
        return torch.stack([first, second, third], dim=1)

    def white(self) -> Tensor:
        return self.normal(self.count, self.size, self.size, self.size)

    def texture(self, scale_mm: float) -> Tensor:
        """A smooth field of unit variance."""
        stride = scale_mm / VOXEL_MM
        knots = torch.arange(-2, self.size / stride + 2, device=self.device) * stride
        spread = torch.exp(-0.5 * ((self.steps[:, None] - knots) / (0.7 * stride)) ** 2)
        spread = torch.nn.functional.normalize(spread)[None]
        return separable(self.normal(self.count, *[len(knots)] * 3), [spread] * 3)

    def points(self) -> Tensor:
        """Each voxel's offset from the patch's middle, in mm."""
        along = (self.steps - (self.size - 1) / 2) * VOXEL_MM
        return torch.stack(torch.meshgrid(along, along, along, indexing="ij"))[:, None]

    def gaussian(self, sigma_mm: float | Tensor) -> Tensor:
        """A blur along one axis as a matrix, or as one matrix for each patch."""
        sigma = (sigma_mm.view(-1, 1, 1) if isinstance(sigma_mm, Tensor) else sigma_mm) / VOXEL_MM
        weights = torch.exp(-0.5 * ((self.steps[:, None] - self.steps)[None] / sigma) ** 2)
        return weights / weights.sum(dim=2, keepdim=True)

    def blur(self, values: Tensor, sigma_mm: float | Tensor) -> Tensor:
        return separable(values, [self.gaussian(sigma_mm)] * 3)


def separable(values: Tensor, matrices: list[Tensor]) -> Tensor:
    """Apply a matrix along each axis. Far quicker than a 3D convolution with a kernel for each patch."""
    for matrix in matrices:
        turned = values.flatten(2).transpose(1, 2) @ matrix.transpose(1, 2)
        values = turned.reshape(len(values), *values.shape[2:], -1)
    return values


def unit(vectors: Tensor) -> Tensor:
    return torch.nn.functional.normalize(vectors, dim=0)
