"""The architectures. Each takes a batch of tiles to logits of the same size."""

import torch
from torch import Tensor, nn
from torch.nn import functional


def _layer(inputs: int, outputs: int, kernel: int = 3, stride: int = 1) -> nn.Sequential:
    convolution = nn.Conv3d(inputs, outputs, kernel, stride, (kernel - stride) // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm3d(outputs), nn.ReLU(inplace=True))


def _classifier(inputs: int, outputs: int) -> nn.Conv3d:
    classifier = nn.Conv3d(inputs, outputs, 1)
    assert classifier.bias is not None
    nn.init.constant_(classifier.bias, -5.0)  # Nearly every voxel is background.
    return classifier


class _Residual(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(_layer(inputs, outputs), _layer(outputs, outputs))
        self.added = outputs - inputs

    def forward(self, features: Tensor) -> Tensor:
        kept = functional.pad(features, (0, 0, 0, 0, 0, 0, 0, self.added)) if self.added else features
        return torch.add(self.layers(features), kept)


class _Deeper(nn.Module):
    """Work at half the resolution, and add the result to the input."""

    def __init__(self, outer: int, inner: int, *work: nn.Module) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            _layer(outer, inner, 2, 2), *work, _layer(inner, outer, 1), nn.Upsample(scale_factor=2)
        )

    def forward(self, features: Tensor) -> Tensor:
        return torch.add(features, self.layers(features))


class Network(nn.Module):
    scout: nn.Module | None

    def last_layers(self) -> list[nn.Module]:
        """The three that fine-tuning frees."""
        raise NotImplementedError


class Cascade(Network):
    """A U-Net that folds each cube of eight voxels into channels, and a far cheaper scout that says where to run it.

    Folding keeps the 0.5 mm detail, in and out, at the cost of a 1 mm network.
    """

    def __init__(self, width: float = 1.0) -> None:
        super().__init__()
        fine, middle, coarse = (round(width * channels) for channels in (32, 64, 96))
        bottom = _Deeper(middle, coarse, _Residual(coarse, coarse), _layer(coarse, coarse))
        self.layers = nn.Sequential(
            _layer(1, fine, 4, 2),
            _layer(fine, fine),
            _Deeper(fine, middle, _Residual(middle, middle), bottom, _layer(middle, middle)),
            _layer(fine, fine),
            _layer(fine, fine, 1),
            _classifier(fine, 8),
        )
        self.scout = nn.Sequential(
            _layer(1, fine, 4, 2),
            _layer(fine, fine),
            _Deeper(fine, middle, _layer(middle, middle), _layer(middle, middle)),
            _layer(fine, fine, 1),
            _classifier(fine, 1),
        )

    def forward(self, tile: Tensor) -> Tensor:
        folded = self.layers(tile)
        unfolded = folded.reshape(-1, 2, 2, 2, *folded.shape[2:]).permute(0, 4, 1, 5, 2, 6, 3)
        return torch.reshape(unfolded, tile.shape)

    def last_layers(self) -> list[nn.Module]:
        return list(self.layers)[-3:]


class DeepMedic(Network):
    """Kamnitsas et al. 2017: two like pathways of eight layers, the second subsampled by 3, then three 1³ layers.

    Its layers are padded, so that a tile's output is as large as the tile.
    """

    def __init__(self, width: float = 1.0) -> None:
        super().__init__()
        first, second, third, hidden = (round(width * channels) for channels in (30, 40, 50, 150))
        self.detail, self.context = (
            nn.Sequential(
                _layer(1, first),
                _layer(first, first),
                _Residual(first, second),
                _Residual(second, second),
                _Residual(second, third),
            )
            for _ in range(2)
        )
        self.head = nn.Sequential(
            _layer(2 * third, hidden, 1),
            nn.Sequential(nn.Dropout(0.5), _layer(hidden, hidden, 1)),
            nn.Sequential(nn.Dropout(0.5), _classifier(hidden, 1)),
        )
        self.scout = None

    def forward(self, tile: Tensor) -> Tensor:
        context = self.context(functional.avg_pool3d(functional.pad(tile, (0, 2) * 3), 3))
        context = functional.interpolate(context, scale_factor=3)[
            ..., : tile.shape[2], : tile.shape[3], : tile.shape[4]
        ]
        logits: Tensor = self.head(torch.cat([self.detail(tile), context], dim=1))
        return logits

    def last_layers(self) -> list[nn.Module]:
        return list(self.head)


ARCHITECTURES: dict[str, type[Cascade] | type[DeepMedic]] = {"cascade": Cascade, "deepmedic": DeepMedic}
