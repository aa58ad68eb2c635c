"""What surrounds the blocks of MA-SRGAN and of DDA-SRGAN."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from srbench.nn.blocks import Residual, conv
from srbench.nn.generator import PaperFrame, SkipFrame
from srbench.nn.recipe import Shape

GAIN = 0.2
TRUNK_GAIN = 0.8


def linear_conv(inputs: int, outputs: int, kernel: int = 3, dilation: int = 1) -> nn.Module:
    layer = conv(inputs, outputs, kernel, dilation)
    nn.init.xavier_uniform_(layer.weight)
    return layer


def selu_conv(inputs: int, outputs: int, kernel: int = 3) -> nn.Module:
    layer = conv(inputs, outputs, kernel)
    nn.init.kaiming_uniform_(layer.weight, nonlinearity="linear")  # LeCun's
    return nn.Sequential(layer, nn.SELU(inplace=True))


class Bicubic(nn.Upsample):
    """torch's bicubic. Its GPU kernel sums gradients in no fixed order, so matrices do it there."""

    def __init__(self, factor: int) -> None:
        super().__init__(scale_factor=factor, mode="bicubic")

    def forward(self, features: Tensor) -> Tensor:
        if features.is_cpu:
            return super().forward(features)
        rows, columns = (self._matrix(length, features.device) for length in features.shape[2:])
        return (rows @ features @ columns.T).contiguous(memory_format=torch.channels_last)

    def _matrix(self, length: int, device: torch.device) -> Tensor:
        impulses = torch.eye(length, device=device)[:, None, :, None]
        return super().forward(impulses)[:, 0, :, 0].T


def framed(shape: Shape, block: Callable[[int], nn.Module]) -> nn.Module:
    channels, width = shape.channels, shape.width
    groups = [
        Residual(*(block(width) for _ in range(shape.blocks)), gain=GAIN)
        for _ in range(shape.groups)
    ]
    head = selu_conv(channels, width)
    trunk = Residual(*groups, linear_conv(width, width), gain=TRUNK_GAIN)
    if shape.frame == "skip":
        return SkipFrame(shape, head, trunk)
    tail = nn.Sequential()
    for factor in shape.stages:
        tail.extend([Bicubic(factor), linear_conv(width, width)])
    tail.extend([selu_conv(width, width), linear_conv(width, channels)])
    return PaperFrame(head, trunk, tail, levels=(-1, 1))
