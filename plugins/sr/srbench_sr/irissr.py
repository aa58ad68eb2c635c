"""This project's own method."""

from typing import TYPE_CHECKING, ClassVar, cast

import cv2
import numpy as np

import srbench
from srbench.arrays import Array, Images, Size
from srbench.errors import InputError, PluginError
from srbench.iris import Eye
from srbench.nn.network import Network
from srbench.nn.recipe import Recipe, Shape
from srbench.plugin.training import Training
from srbench_sr import weights
from srbench_sr.iris_training.recipe import IrisRecipe

if TYPE_CHECKING:
    from torch import Tensor, nn

    from srbench.nn.batches import Batch
    from srbench.nn.trainer import Trainer
    from srbench_sr.iris_training.batches import IrisBatch


class IrisSR(Network):
    """A small network trained to restore the iris code, not only the pixels.

    1. Gated convolutions, with a learned position embedding, work on the small image.
    2. A pixel shuffle enlarges up to four times, and re-projection makes the result agree with the
       small image. A fixed bicubic resize does the rest.
    3. Training matches the log-Gabor response of the unwrapped iris as well as the pixels, and
       draws the code toward the same eye's other images and away from other eyes'.

    Circles and identities serve in training only: restoring takes the small image and nothing else.
    """

    name = "irissr"
    modality = "iris"
    citation = "srbench, docs/irissr.md"
    licence, trained_on = weights.LICENCE, weights.TRAINED_ON
    shipped_file = weights.FOLDER / "irissr.safetensors"
    recipes: ClassVar[dict[str, Recipe]] = {
        "quick": IrisRecipe(steps=4000, width=32, blocks=4, decay=0.02),
        "best": IrisRecipe(
            steps=4000,
            width=48,
            groups=4,
            blocks=8,
            rate=5e-3,
            response_weight=3,
            separation_weight=0.03,
            variation=1.5,
            light=False,
            faithful=False,
            mirror_average=True,
            validate=False,
        ),
    }

    def generator(self, shape: Shape) -> "nn.Module":
        from srbench_sr.architectures.irissr import IrisGenerator

        return IrisGenerator(shape)

    def trainer(self, recipe: Recipe, shape: Shape, training: Training) -> "Trainer":
        from srbench_sr.iris_training.trainer import IrisTrainer

        if not all(isinstance(region, Eye) for region in training.regions):
            raise InputError("irissr needs the circles of every training iris.")
        return IrisTrainer(self, cast("IrisRecipe", recipe), shape, training)

    def upscale(self, images: Images, size: Size) -> Array:
        """So small a network takes less time than passing full-size floating-point images on."""
        import torch

        from srbench.nn.generator import MAX_SHUFFLE
        from srbench.nn.resizing import bicubic

        shuffle = min(self._enlarger.shape.scale, MAX_SHUFFLE)
        fine = super().upscale(images, (shuffle * images.shape[1], shuffle * images.shape[2]))
        if not np.isfinite(fine).all():
            raise PluginError("the network returned NaN or infinite values")
        result = np.empty((len(images), *size, images.shape[3]), np.uint8)
        planes, count = torch.from_numpy(fine).permute(0, 3, 1, 2), 4  # which stay in the cache
        for start in range(0, len(images), count):
            enlarged = bicubic(planes[start : start + count], size).permute(0, 2, 3, 1).numpy()
            rows = enlarged.reshape(-1, size[1])
            out = result[start : start + count].reshape(rows.shape)
            cv2.add(rows, (0,) * 4, out, dtype=cv2.CV_8U)  # rounds and clamps in one pass
        return result

    def extra_losses(self, restored: "Tensor", batch: "Batch") -> "dict[str, tuple[float, Tensor]]":
        return cast("IrisBatch", batch).code_losses(restored)


@srbench.hookimpl
def srbench_sr_methods() -> list[type[srbench.SRMethod]]:
    return [IrisSR]
