"""The residual channel attention network."""

from typing import TYPE_CHECKING, ClassVar

import srbench
from srbench.nn.network import Network
from srbench.nn.recipe import Recipe, Shape
from srbench_sr import weights

if TYPE_CHECKING:
    from torch import Tensor, nn

    from srbench.nn.checkpoints import Adopted


class RCAN(Network):
    """Residual channel attention network, trained for PSNR.

    1. A convolution turns the small image into features.
    2. Groups of residual blocks refine them. Each block weighs its channels by their means.
    3. A pixel shuffle enlarges them.

    `weights=` also reads official and BasicSR checkpoints.
    """

    name = "rcan"
    citation = (
        "Zhang et al., Image Super-Resolution Using Very Deep Residual Channel Attention "
        "Networks, ECCV 2018"
    )
    licence, trained_on = weights.LICENCE, weights.TRAINED_ON
    shipped_file = weights.FOLDER / "rcan.safetensors"
    recipes: ClassVar[dict[str, Recipe]] = {
        "quick": Recipe(steps=1600, width=48, blocks=4, rate=0.01, muon=True),
        "paper": Recipe(
            steps=1_000_000,
            width=64,
            groups=10,
            blocks=20,
            frame="paper",
            batch=16,
            patch=48,
            symmetry="dihedral",
            rate=1e-4,
            halvings=(0.2, 0.4, 0.6, 0.8),
            betas=(0.9, 0.999),
        ),
    }

    def generator(self, shape: Shape) -> "nn.Module":
        from srbench_sr.architectures.rcan import build

        return build(shape)

    def adopt(self, tensors: "dict[str, Tensor]") -> "Adopted":
        from srbench_sr.architectures.rcan import adopt

        return adopt(tensors)


@srbench.hookimpl
def srbench_sr_methods() -> list[type[srbench.SRMethod]]:
    return [RCAN]
