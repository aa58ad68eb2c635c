"""Running torch on the chosen device, in the chosen precision, with a fixed number of threads."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

import torch
from torch import Tensor, nn

from srbench.arrays import Images

AnyModule = TypeVar("AnyModule", bound=nn.Module)


@dataclass(frozen=True)
class Runtime:
    device: str = "cpu"
    precision: str = "float32"
    threads: int = 1

    @contextmanager
    def repeatable(self) -> Iterator[None]:
        """Sums are split by thread, so the number of threads is part of the result."""
        before = torch.get_num_threads()
        torch.set_num_threads(self.threads)
        try:
            with torch.backends.cudnn.flags(enabled=True, deterministic=True, allow_tf32=False):
                yield
        finally:
            torch.set_num_threads(before)

    def autocast(self) -> torch.autocast:
        return torch.autocast(self.device, torch.bfloat16, enabled=self.precision == "bfloat16")

    def place(self, module: AnyModule) -> AnyModule:
        return module.to(self.device, memory_format=torch.channels_last)  # type: ignore[call-overload]

    def tensor(self, images: Images) -> Tensor:
        """uint8 (n, h, w, channels) as float32 (n, channels, h, w) in 0..1."""
        planes = torch.tensor(images, device=self.device).permute(0, 3, 1, 2)
        return planes.contiguous().float().div_(255)

    def seed(self, seed: int) -> None:
        torch.default_generator.manual_seed(seed)
        if self.device == "cuda":
            torch.cuda.manual_seed(seed)


def full_precision(like: Tensor) -> torch.autocast:
    """For a path that carries the picture itself: bfloat16 would round it to about 8 bits."""
    return torch.autocast(like.device.type, enabled=False)
