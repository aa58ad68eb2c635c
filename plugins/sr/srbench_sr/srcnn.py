"""The first convolutional network for super-resolution."""

from typing import TYPE_CHECKING, ClassVar

import srbench
from srbench.nn.network import Network
from srbench.nn.recipe import Recipe, Shape
from srbench_sr import weights

if TYPE_CHECKING:
    from torch import nn


class SRCNN(Network):
    """Three convolutions that sharpen a bicubic enlargement.

    1. A 9×9 convolution describes each patch by 2 × `width` features.
    2. A 1×1 convolution maps these to `width` features.
    3. A 5×5 convolution rebuilds the image from them.
    """

    name = "srcnn"
    citation = (
        "Dong et al., Learning a Deep Convolutional Network for Image Super-Resolution, ECCV 2014"
    )
    licence, trained_on = weights.LICENCE, weights.TRAINED_ON
    shipped_file = weights.FOLDER / "srcnn.safetensors"
    recipes: ClassVar[dict[str, Recipe]] = {
        "quick": Recipe(steps=3000, width=32, loss="l2", rate=6e-3),
        "paper": Recipe(
            steps=6_250_000,
            width=32,
            frame="paper",
            batch=128,
            patch=11,
            symmetry="none",
            loss="l2",
            rate=1e-4,
            halvings=(),
            betas=(0.9, 0.999),
        ),
    }

    def __init__(self, **parameters: object) -> None:
        super().__init__(**parameters)
        if self.groups or self.blocks:
            raise srbench.InputError("srcnn has three layers, and no groups or blocks to set.")

    def generator(self, shape: Shape) -> "nn.Module":
        from srbench_sr.architectures.srcnn import build

        return build(shape)


@srbench.hookimpl
def srbench_sr_methods() -> list[type[srbench.SRMethod]]:
    return [SRCNN]
