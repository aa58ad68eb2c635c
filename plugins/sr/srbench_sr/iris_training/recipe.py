"""What IrisSR adds to a recipe."""

from dataclasses import dataclass

from srbench.arrays import Size
from srbench.nn.recipe import Recipe, Shape


@dataclass(frozen=True)
class IrisRecipe(Recipe):
    """`groups` is the number of networks that are averaged.

    `batch` counts the 15×15 images for each. Of larger ones, it gets as many as have that area.
    """

    patch: int | None = 32
    rate: float = 7e-3
    response_weight: float = 2
    separation_weight: float = 0.006
    """Both are relative to the pixel loss."""
    variation: float = 1
    """The strength of the geometric and grey-level augmentation."""
    muon: bool = True
    light: bool = True
    """Whether a block's gate is 1×1 rather than 3×3, which nearly halves its cost."""
    places: bool = True
    faithful: bool = True
    """Whether the output must shrink back to a clean small image, lashes and shadows included."""
    mirror_average: bool = False
    validate: bool = True
    """Whether to keep some people out of the training, and watch the error on them."""

    def sees_whole(self, small_size: Size) -> bool:
        return self.patch is None or max(small_size) <= self.patch

    def shape(self, channels: int, small_size: Size, size: Size) -> Shape:
        places = self.places and self.sees_whole(small_size)
        variant = {
            "light": int(self.light),
            "places": int(places),
            "mirror": int(self.mirror_average),
        }
        return super().shape(channels, small_size, size).model_copy(update={"variant": variant})

    def rate_factor(self, step: int) -> float:
        """A short warm-up, a plateau, and a straight descent over the last four fifths."""
        return min((step + 1) / 40, 1, (1 - step / self.steps) / 0.8)
