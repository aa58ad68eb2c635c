"""Training steps as CUDA graphs.

Python takes several times as long to start a generator's kernels as a GPU takes to run them. A
graph starts them all at once.
"""

import torch
from torch import Tensor, nn

from srbench.arrays import Size


class Replayed:
    """Stands for a generator in training, on batches that all have the first one's shape."""

    def __init__(self, generator: nn.Module) -> None:
        self.generator = generator
        self.graph: nn.Module | None = None

    def __call__(self, small: Tensor, size: Size) -> Tensor:
        if self.graph is None:
            # Recording draws noise, and a resumed run records at another step.
            with torch.random.fork_rng(devices=[small.device]):
                self.graph = torch.cuda.make_graphed_callables(  # type: ignore[assignment]
                    _AtSize(self.generator, size), (small.clone(),), allow_unused_input=True
                )
        assert self.graph is not None
        return self.graph(small)


class _AtSize(nn.Module):
    def __init__(self, generator: nn.Module, size: Size) -> None:
        super().__init__()
        self.generator, self.size = generator, size

    def forward(self, small: Tensor) -> Tensor:
        return self.generator(small, self.size)
