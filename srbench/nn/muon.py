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
    """Muon takes the kernels in every submodule called `trunk`. They must be channels-last."""

    def __init__(self, generator: nn.Module, decay: float, **adam: Any) -> None:
        super().__init__(generator.parameters(), **adam)
        by_outputs: dict[int, list[Any]] = defaultdict(list)
        for name, parameter in generator.named_parameters():
            if "trunk" in name.split(".") and parameter.ndim == 4 and parameter.requires_grad:
                by_outputs[len(parameter)].append(parameter)
        self.stacks, self.decay = list(by_outputs.values()), decay
        self.matrices = [[_rows(kernel) for kernel in stack] for stack in self.stacks]
        # Kept in the group, they are saved and loaded with the rest of the state.
        self.param_groups[0]["momenta"] = [list(map(torch.zeros_like, m)) for m in self.matrices]

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        group = self.param_groups[0]
        nn.utils.clip_grad_norm_(group["params"], LONGEST_GRADIENT, foreach=True)
        rate = RATE_GAIN * group["lr"]
        for stack, matrices, momenta in zip(
            self.stacks, self.matrices, group["momenta"], strict=True
        ):
            gradients = [_rows(_gradient(kernel)) for kernel in stack]
            torch._foreach_lerp_(momenta, gradients, 1 - MOMENTUM)
            updates = torch._foreach_lerp(gradients, momenta, MOMENTUM)
            factors = whitening(torch.stack([update @ update.T for update in updates]))
            for matrix, factor, update in zip(matrices, factors, updates, strict=True):
                matrix.addmm_(factor, update, beta=1 - rate * self.decay, alpha=-rate)
            for kernel in stack:
                kernel.grad = None  # so that Adam passes it over
        return super().step(closure)


def whitening(grams: Tensor) -> Tensor:
    """For each X Xᵀ, the matrix W that brings the singular values of W X near 1.

    Each of the five Newton–Schulz steps multiplies X by a polynomial of X Xᵀ, so X is not needed.
    """
    identity = torch.eye(grams.shape[1], device=grams.device)
    squared_norms = grams.diagonal(dim1=1, dim2=2).sum(1)[:, None, None] + 1e-24
    grams, product = grams / squared_norms, identity * squared_norms.rsqrt()
    for step in range(5):
        factor = torch.baddbmm(grams, grams, grams, beta=-4.775, alpha=2.0315)
        product = factor.add_(identity, alpha=3.4445).bmm(product)
        if step < 4:
            grams = factor.bmm(grams).bmm(factor)
    return product


def _gradient(kernel: Tensor) -> Tensor:
    """Zero for a layer that this step passed over."""
    return torch.zeros_like(kernel) if kernel.grad is None else kernel.grad


def _rows(kernel: Tensor) -> Tensor:
    """A view with a row for each output channel."""
    return kernel.detach().permute(0, 2, 3, 1).view(len(kernel), -1)
