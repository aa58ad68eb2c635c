"""The GAN phase: a discriminator that learns beside the generator, and the perceptual loss."""

from pathlib import Path

import numpy as np
from torch import Tensor

from srbench.nn.discriminator import Discriminator
from srbench.nn.losses import feature_loss, relativistic_loss
from srbench.nn.perceptual import Features
from srbench.nn.recipe import Adversarial
from srbench.nn.runtime import Runtime


class Adversary:
    def __init__(
        self, gan: Adversarial, channels: int, runtime: Runtime, perceptual_file: Path | None
    ) -> None:
        self.gan, self.runtime = gan, runtime
        self.discriminator = runtime.place(Discriminator(channels, gan.widths, gan.discriminator))
        self.features = None
        if gan.perceptual != "none":
            self.features = runtime.place(Features(gan.perceptual, perceptual_file))

    def windows(
        self, restored: Tensor, originals: Tensor, random: np.random.Generator
    ) -> tuple[Tensor, Tensor]:
        """The part of the batch to judge, so that the cost does not grow with the scale."""
        size = np.array(restored.shape[2:])
        window = np.minimum(size, self.gan.crop or size)
        top, left = random.integers(size - window + 1)
        part = np.s_[:, :, top : top + window[0], left : left + window[1]]
        return restored[part], originals[part]

    def judge(self, fake: Tensor, real: Tensor) -> tuple[dict[str, tuple[float, Tensor]], Tensor]:
        """The generator's terms, each with its weight, and the discriminator's loss.

        Both follow from the same scores, so the discriminator sees each image once.
        """
        gan = self.gan
        with self.runtime.autocast():
            fakes, reals = self.discriminator(fake), self.discriminator(real)
            terms = {"adversarial": (gan.adversarial_weight, relativistic_loss(fakes, reals))}
            if self.features:
                distance = feature_loss(self.features(fake), self.features(real), gan.distance)
                terms["perceptual"] = gan.perceptual_weight, distance
        return terms, relativistic_loss(reals, fakes)
