"""Ways to train: the shipped one, the published one, and the fine-tuning of each."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Recipe:
    optimiser: str = "adamw"
    learning_rate: float = 2e-3
    l1: float = 0.0
    l2: float = 0.05
    sac_share: float = 0.5
    """Of all patches, those centred on an aneurysm."""
    grown_share: float = 0.55
    """Of those, the ones whose sac is simulated."""
    mined_share: float = 0.45
    """Of the others, the ones that show an earlier false mark."""
    varies_scans: bool = True
    """Rotate, scale and re-contrast. Without it, patches are only mirrored."""
    scores_lesions: bool = True
    """Weigh each sac and each false mark alike, whatever its size. Without it, the loss is cross-entropy by voxel."""
    last_layers_only: bool = False


RECIPES = {
    "default": Recipe(),
    "published": Recipe(
        optimiser="nesterov",
        learning_rate=1e-3,
        l1=1e-6,
        l2=1e-4,
        grown_share=0,
        mined_share=0,
        varies_scans=False,
        scores_lesions=False,
    ),
}


def fine_tuning(recipe: Recipe) -> Recipe:
    """As published: nine patches in ten are background, the rate is 1e-4, and only the last three layers learn."""
    return replace(recipe, sac_share=0.1, learning_rate=1e-4, last_layers_only=True)
