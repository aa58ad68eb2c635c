"""The GAN with a mask attention loss."""

from typing import TYPE_CHECKING, Annotated, ClassVar

from pydantic import Field

import srbench
from srbench.errors import PluginError
from srbench.nn.network import AdversarialNetwork
from srbench.nn.recipe import Adversarial, Recipe, Shape
from srbench_sr import weights
from srbench_sr.selu_recipes import paper_recipe

if TYPE_CHECKING:
    from torch import Tensor, nn

    from srbench.nn.batches import Batch


class MASRGAN(AdversarialNetwork):
    """MA-SRGAN: a GAN whose errors count more on the iris or at a face's landmarks.

    1. The generator is a version of nESRGAN+, and is trained in the same two phases.
    2. One more loss is the absolute error inside a mask, made from the training images' circles
       or landmarks. The network never takes a mask, so enlarging needs none.
    """

    name = "masrgan"
    citation = (
        "Huang and Chang, Mask Attention-SRGAN for Mobile Sensing Networks, Sensors 21(17), 2021"
    )
    licence, trained_on = weights.LICENCE, weights.TRAINED_ON
    shipped_file = weights.FOLDER / "masrgan.safetensors"
    recipes: ClassVar[dict[str, Recipe]] = {
        "quick": Recipe(steps=1000, width=32, blocks=2, rate=0.014, muon=True, gan=Adversarial()),
        "paper": paper_recipe(10_000, batch=4, perceptual=1, adversarial=0.005, pixel=0.01),
    }

    mask_weight: Annotated[float, Field(ge=0)] = 1
    """Relative to the pixel loss."""

    def generator(self, shape: Shape) -> "nn.Module":
        from srbench_sr.architectures.masrgan import Block
        from srbench_sr.architectures.selu_frame import framed

        return framed(shape, Block)

    def extra_losses(self, restored: "Tensor", batch: "Batch") -> "dict[str, tuple[float, Tensor]]":
        from srbench.nn.losses import masked_loss

        return {"mask": (self.mask_weight, masked_loss(restored, batch.originals, batch.masks()))}

    def learn(self, training: srbench.Training) -> srbench.Weights:
        if not any(hasattr(region, "mask") for region in training.regions):
            raise PluginError("masrgan needs the training images' circles or landmarks.")
        return super().learn(training)


@srbench.hookimpl
def srbench_sr_methods() -> list[type[srbench.SRMethod]]:
    return [MASRGAN]
