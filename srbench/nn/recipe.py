"""How a network is sized and trained."""

import math
from dataclasses import dataclass
from typing import Annotated, Literal, TypeAlias

from pydantic import AfterValidator, BaseModel, Field

from srbench.arrays import Size

Frame: TypeAlias = Literal["skip", "paper"]
"""What surrounds the trunk: a bicubic skip with a light tail, or the published head and tail."""
Perceptual: TypeAlias = Literal["resnet18", "vgg19", "none"]
Width = Annotated[int, Field(ge=4, le=512)]
Depth = Annotated[int, Field(ge=1, le=64)]
Length = Annotated[int, Field(ge=1)]


@dataclass(frozen=True)
class Adversarial:
    """The GAN phase, which ends the training. The defaults are those of the quick recipes."""

    share: float = 0.08
    """The part of the steps that it takes."""
    pixel_weight: float = 1
    perceptual_weight: float = 0.01
    adversarial_weight: float = 0.0005
    perceptual: Perceptual = "resnet18"
    distance: Literal["absolute", "squared", "relative"] = "relative"
    """Between features. 'relative' is the squared distance over the original's mean square."""
    discriminator: Literal["selu", "esrgan"] = "selu"
    widths: tuple[int, ...] = (16, 16, 32, 64, 64)
    rate: float = 2e-4
    """The discriminator's."""
    crop: int | None = 64
    """The side of the window that the discriminator and the perceptual network judge."""


@dataclass(frozen=True)
class Recipe:
    """The defaults are those of the quick recipes."""

    steps: int
    width: int
    groups: int = 1
    blocks: int = 1
    frame: Frame = "skip"
    batch: int = 8
    patch: int | None = 16
    """The side of a training patch in the small image; None for whole images."""
    symmetry: Literal["none", "mirror", "dihedral"] = "mirror"
    loss: Literal["l1", "l2"] = "l1"
    rate: float = 3e-3
    halvings: tuple[float, ...] | None = None
    """The parts of the run after which the rate halves; None for a warm-up and a cosine decay."""
    betas: tuple[float, float] = (0.9, 0.99)
    amsgrad: bool = False
    average: float = 0
    """The decay of a moving average of the weights, which then is the result; 0 for none."""
    gan: Adversarial | None = None
    muon: bool = False
    """Whether Muon trains the trunk's convolutions, which needs far fewer steps than Adam."""
    decay: float = 0.05
    """Muon's weight decay."""

    @property
    def gan_steps(self) -> int:
        return math.ceil(self.steps * self.gan.share) if self.gan else 0

    def shape(self, channels: int, small_size: Size, size: Size) -> "Shape":
        sizes = {key: getattr(self, key) for key in ("width", "groups", "blocks", "frame")}
        return Shape(channels=channels, small_size=small_size, size=size, **sizes)

    def rate_factor(self, step: int) -> float:
        done = step / self.steps
        if self.halvings is not None:
            return 0.5 ** sum(done >= point for point in self.halvings)
        warm_up = min(1, (step + 1) / (0.05 * self.steps))
        return warm_up * (0.02 + 0.98 * (1 + math.cos(math.pi * done)) / 2)


def _grey_or_rgb(channels: int) -> int:
    if channels not in (1, 3):
        raise ValueError("images have one channel or three")
    return channels


class Shape(BaseModel, frozen=True, extra="forbid"):
    """All that is needed to build a generator. It is kept in the record of the weights."""

    channels: Annotated[int, AfterValidator(_grey_or_rgb)]
    small_size: tuple[Length, Length]
    size: tuple[Length, Length]
    width: Width
    groups: Depth = 1
    blocks: Depth = 1
    frame: Frame = "skip"
    variant: dict[str, Annotated[int, Field(ge=0, le=512)]] = {}
    """Where a published checkpoint departs from its architecture's usual form."""

    @property
    def scale(self) -> int:
        return whole_ratio(self.small_size, self.size)

    @property
    def stages(self) -> list[int]:
        """A published tail's enlargements: one tripling, or the nearest number of doublings."""
        return [3] if self.scale == 3 else [2] * round(math.log2(self.scale))


def whole_ratio(small_size: Size, size: Size) -> int:
    return max(1, round(max(size[0] / small_size[0], size[1] / small_size[1])))
