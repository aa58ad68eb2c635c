"""ESRGAN+ with noise."""

from typing import TYPE_CHECKING, ClassVar

import srbench
from srbench.nn.network import AdversarialNetwork
from srbench.nn.recipe import Adversarial, Recipe, Shape
from srbench_sr import weights

if TYPE_CHECKING:
    from torch import Tensor, nn

    from srbench.nn.checkpoints import Adopted


class NESRGANPlus(AdversarialNetwork):
    """nESRGAN+: a GAN of dense blocks with inner skips, and noise in training.

    1. Groups of densely connected blocks refine the small image's features.
    2. The generator is pre-trained with the L1 loss.
    3. It then also learns to match perceptual features and to fool a relativistic discriminator.

    `weights=` also reads checkpoints of ESRGAN+ and of plain ESRGAN, and runs each as what it is.
    """

    name = "nesrganplus"
    citation = (
        "Rakotonirina and Rasoanaivo, ESRGAN+: Further Improving Enhanced Super-Resolution "
        "Generative Adversarial Network, ICASSP 2020"
    )
    licence, trained_on = weights.LICENCE, weights.TRAINED_ON
    shipped_file = weights.FOLDER / "nesrganplus.safetensors"
    recipes: ClassVar[dict[str, Recipe]] = {
        "quick": Recipe(steps=1000, width=32, blocks=3, rate=0.017, muon=True, gan=Adversarial()),
        "paper": Recipe(
            steps=1_000_000,
            width=64,
            groups=23,
            blocks=3,
            frame="paper",
            batch=16,
            patch=32,
            symmetry="dihedral",
            rate=1e-4,
            halvings=(0.55, 0.6, 0.7, 0.8),
            betas=(0.9, 0.999),
            gan=Adversarial(
                share=0.5,
                pixel_weight=0.01,
                perceptual_weight=1,
                adversarial_weight=0.005 / 2,  # ESRGAN+ averages the loss's two halves
                perceptual="vgg19",
                distance="absolute",
                discriminator="esrgan",
                widths=(64, 128, 256, 512, 512),
                rate=1e-4,
                crop=128,
            ),
        ),
    }

    tripling: bool = False
    """Whether the checkpoint in `weights` is a ×3 model, whose tensors look like a ×2 model's."""

    def __init__(self, **parameters: object) -> None:
        super().__init__(**parameters)
        if self.tripling and not self.weights:
            raise srbench.InputError("nesrganplus:tripling describes a file: give weights=FILE.")

    def generator(self, shape: Shape) -> "nn.Module":
        from srbench_sr.architectures.esrgan import build

        return build(shape)

    def adopt(self, tensors: "dict[str, Tensor]") -> "Adopted":
        from srbench_sr.architectures.esrgan import adopt

        return adopt(tensors, self.tripling)


@srbench.hookimpl
def srbench_sr_methods() -> list[type[srbench.SRMethod]]:
    return [NESRGANPlus]
