"""Muon (Jordan et al., 2024) for a generator's inner convolutions, and Adam for the rest.

`torch.optim.Muon` takes only matrices, one at a time. Layers as small as these are worth stacking.
"""

from collections import defaultdict
from typing import Any

import torch
from torch import Tensor, nn

MOMENTUM = 0.9
LONGEST_GRADIENT = 1
RATE_GAIN = 10 / 3
"""Muon's rate over Adam's."""


class MuonWithAdam(torch.optim.Adam):
    """Muon takes the kernels in every submodule called `trunk`."""

    def __init__(self, generator: nn.Module, decay: float, **adam: Any) -> None:
        alike = defaultdict(list)
        for name, parameter in generator.named_parameters():
            if "trunk" in name.split(".") and parameter.ndim == 4 and parameter.requires_grad:
                alike[parameter.shape].append(parameter)
        self.stacks, self.decay = list(alike.values()), decay
        super().__init__(generator.parameters(), **adam)
        # Kept in the group, they are saved and loaded with the rest of the state.
        self.param_groups[0]["momenta"] = [torch.zeros_like(_rows(each)) for each in self.stacks]

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        group = self.param_groups[0]
        nn.utils.clip_grad_norm_(group["params"], LONGEST_GRADIENT, foreach=True)
        rate = RATE_GAIN * group["lr"]
        for kernels, momentum in zip(self.stacks, group["momenta"], strict=True):
            gradients = _rows([kernel.grad for kernel in kernels])
            momentum.lerp_(gradients, 1 - MOMENTUM)
            updates = orthogonalised(gradients.lerp_(momentum, MOMENTUM))
            weights = [kernel.permute(0, 2, 3, 1) for kernel in kernels]
            torch._foreach_mul_(weights, 1 - rate * self.decay)
            torch._foreach_sub_(weights, updates.view(-1, *weights[0].shape).unbind(), alpha=rate)
            for kernel in kernels:
                kernel.grad = None  # so that Adam passes it over
        return super().step(closure)


def orthogonalised(matrices: Tensor) -> Tensor:
    """Bring the singular values of (n, rows, columns) near 1, by five Newton–Schulz steps.

    Each step multiplies by a polynomial of the Gram matrix, so only that small matrix is iterated.
    """
    gram = matrices @ matrices.mT
    identity = torch.eye(gram.shape[1], device=gram.device)
    squared_norms = gram.diagonal(dim1=1, dim2=2).sum(1)[:, None, None] + 1e-24
    gram, product = gram / squared_norms, identity * squared_norms.rsqrt()
    for step in range(5):
        factor = torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
        product = factor.add_(identity, alpha=3.4445) @ product
        if step < 4:
            gram = factor @ gram @ factor
    return product @ matrices


def _rows(kernels: list[Any]) -> Tensor:
    """A matrix for each kernel, with a row for each output channel."""
    return torch.stack([kernel.detach().permute(0, 2, 3, 1).flatten(1) for kernel in kernels])
