"""The training loop that all networks share.

A step's batch and noise follow from the seed and the step's number alone, so a run that resumes
from a checkpoint ends with the very same weights.
"""

import copy
import math
import time
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from torch import Tensor, nn

from srbench.errors import PluginError
from srbench.files import digest, replacing
from srbench.nn.adversary import Adversary
from srbench.nn.batches import Sampler, hold_out
from srbench.nn.inference import Enlarger
from srbench.nn.losses import pixel_loss
from srbench.nn.muon import MuonWithAdam
from srbench.nn.recipe import Recipe, Shape
from srbench.nn.validation import Validation
from srbench.plugin.training import Training

if TYPE_CHECKING:
    from srbench.nn.network import Network

CHECKPOINT_SECONDS = 15
VALIDATIONS = 4
MOST_STEPS_UNWATCHED = 5000
PATIENCE = 20
"""Steps in a row with a runaway loss that count as divergence."""
GAN_STEP_COST = 2.5
"""In steps of pre-training, roughly. It serves only to say how long a training will take."""


@dataclass
class History:
    step: int = 0
    curve: list[dict[str, Any]] = field(default_factory=list)
    recent: dict[str, list[float]] = field(default_factory=dict)
    """Each loss, since the last validation."""
    runaway_loss: float = 0
    runaway_steps: int = 0


class Trainer:
    def __init__(self, method: "Network", recipe: Recipe, shape: Shape, training: Training) -> None:
        self.method, self.recipe, self.shape, self.training = method, recipe, shape, training
        self.runtime = runtime = method.runtime()
        self.history = History()
        runtime.seed(training.seed)
        self.generator = runtime.place(method.generator(shape))
        self.result = copy.deepcopy(self.generator) if recipe.average else self.generator
        self.optimiser = self.optimiser_for(self.generator)
        self.stateful: list[Any] = [self.generator, self.result, self.optimiser]
        if recipe.gan:
            file = method.parameters.get("perceptual_file")
            self.adversary = Adversary(recipe.gan, shape.channels, runtime, file)
            self.adversary_optimiser = self.optimiser_for(self.adversary.discriminator)
            self.stateful += [self.adversary.discriminator, self.adversary_optimiser]
        indices, held_out = hold_out(training)
        self.sampler = Sampler(training, recipe, indices, method.augment, runtime)
        self.validation = Validation(training, held_out)
        name = digest(method.spec, asdict(recipe), asdict(runtime), training.setting)
        self.checkpoint = training.workspace and training.workspace / f"{name}.checkpoint"

    def run(self) -> nn.Module:
        """Train to the end, and return the generator."""
        steps, report = self.recipe.steps, self.training.report
        self._resume()
        interval = min(math.ceil(steps / VALIDATIONS), MOST_STEPS_UNWATCHED)
        first, saved = self.history.step, time.monotonic()
        started, announced = saved, False
        for step in range(first, steps):
            self._note(self.step(step))
            if step == first:  # which also loads the images and prepares the kernels
                started = time.monotonic()
            elif not announced and time.monotonic() - started > 1:
                report(step, steps, self._forecast((time.monotonic() - started) / (step - first)))
                announced = True
            watched = (step + 1) % interval == 0 or step + 1 == steps
            if watched or step % 10 == 0:
                report(step + 1, steps, self._validate() if watched else "")
            if time.monotonic() - saved >= CHECKPOINT_SECONDS:
                self._save()
                saved = time.monotonic()
        return self.result.eval()

    def step(self, step: int) -> dict[str, float]:
        """Learn from one batch, and return its losses."""
        recipe = self.recipe
        random = np.random.default_rng([self.training.seed, step])
        self.runtime.seed(int(random.integers(2**63)))
        batch = self.sampler.draw(random)
        with self.runtime.autocast():
            restored = self.generator(batch.small, batch.size)
        gan = recipe.gan if step >= recipe.steps - recipe.gan_steps else None
        pixel_weight = gan.pixel_weight if gan else 1
        terms = {"pixel": (pixel_weight, pixel_loss(restored, batch.originals, recipe.loss))}
        for name, (weight, loss) in self.method.extra_losses(restored, batch).items():
            terms[name] = pixel_weight * weight, loss
        if gan:
            windows = self.adversary.windows(restored, batch.originals, random)
            judged, judge_loss = self.adversary.judge(*windows)
            terms |= judged
        losses = {name: loss for name, (_, loss) in terms.items()}
        total = torch.stack([weight * loss for weight, loss in terms.values()]).sum()
        _descend(self.optimiser, total, recipe.rate * recipe.rate_factor(step), keep=bool(gan))
        if gan:
            decay = 1 if recipe.halvings is None else recipe.rate_factor(step)
            _descend(self.adversary_optimiser, judge_loss, gan.rate * decay)
            losses["discriminator"] = judge_loss
        if recipe.average:
            self._average(min(recipe.average, step / (step + 10)))
        return {name: loss.item() for name, loss in losses.items()}

    def optimiser_for(self, module: nn.Module) -> torch.optim.Optimizer:
        recipe = self.recipe
        adam: dict[str, Any] = {"betas": recipe.betas, "amsgrad": recipe.amsgrad, "fused": True}
        if recipe.muon and module is self.generator:
            return MuonWithAdam(module, recipe.decay, **adam)
        return torch.optim.Adam(module.parameters(), **adam)

    @torch.no_grad()
    def _average(self, decay: float) -> None:
        for mean, value in zip(self.result.parameters(), self.generator.parameters(), strict=True):
            mean.lerp_(value, 1 - decay)
        for kept, latest in zip(self.result.buffers(), self.generator.buffers(), strict=True):
            kept.copy_(latest)

    def _note(self, losses: dict[str, float]) -> None:
        """Keep a step's losses, and stop if they have run away."""
        history, pixel = self.history, losses["pixel"]
        history.step += 1
        for name, value in losses.items():
            history.recent.setdefault(name, []).append(value)
            if not math.isfinite(value):
                raise self.diverged(f"the {name} loss is {value}")
        # An error of a quarter of the grey range is no picture any more.
        history.runaway_loss = history.runaway_loss or max(5 * pixel, 0.25)
        history.runaway_steps = history.runaway_steps + 1 if pixel > history.runaway_loss else 0
        patience = PATIENCE if history.step < self.recipe.steps else 1
        if history.runaway_steps >= patience:
            raise self.diverged(f"the pixel loss has risen to {pixel:.3g}")

    def diverged(self, sign: str) -> PluginError:
        return PluginError(
            f"Training diverged at step {self.history.step:,} of {self.recipe.steps:,}: {sign}. "
            f"Try a lower rate, such as {self.method.name}:rate={self.recipe.rate / 4:g}."
        )

    def _validate(self) -> str:
        history = self.history
        figures = self.validation.measure(Enlarger(self.result.eval(), self.shape, self.runtime))
        self.generator.train()
        losses = {name: float(np.mean(values)) for name, values in history.recent.items()}
        history.recent.clear()
        history.curve.append({"step": history.step, **losses, **figures})
        parts = [f"{name} {value:.3g}" for name, value in losses.items()]
        formats = {"psnr": "validation PSNR {:.2f} dB", "eer": "EER {:.1%}"}
        parts += [formats[name].format(value) for name, value in figures.items()]
        return f"step {history.step:,}: {', '.join(parts)}"

    def _forecast(self, seconds_a_step: float) -> str:
        left = self.recipe.steps - self.history.step
        gan_ahead = self.recipe.gan_steps if left > self.recipe.gan_steps else 0
        seconds = seconds_a_step * (left + (GAN_STEP_COST - 1) * gan_ahead)
        units = {"days": 86400, "hours": 3600, "minutes": 60}
        unit = next((name for name, length in units.items() if seconds >= 1.5 * length), "seconds")
        return (
            f"training for {left:,} more steps will take about "
            f"{seconds / units.get(unit, 1):.0f} {unit}. If interrupted, it resumes."
        )

    def _save(self) -> None:
        if self.checkpoint:
            states = [part.state_dict() for part in self.stateful]
            with replacing(self.checkpoint) as partial, partial.open("wb") as file:
                torch.save({"history": asdict(self.history), "states": states}, file)

    def _resume(self) -> None:
        if self.checkpoint and self.checkpoint.exists():
            saved = torch.load(self.checkpoint, self.runtime.device, weights_only=True)
            for part, state in zip(self.stateful, saved["states"], strict=True):
                part.load_state_dict(state)
            self.history = History(**saved["history"])
            message = f"resuming at step {self.history.step:,}."
            self.training.report(self.history.step, self.recipe.steps, message)


def _descend(
    optimiser: torch.optim.Optimizer, loss: Tensor, rate: float, keep: bool = False
) -> None:
    """A step for this optimiser's parameters alone. `keep` leaves the graph for another loss."""
    learning = []
    for group in optimiser.param_groups:
        group["lr"] = rate
        learning += [parameter for parameter in group["params"] if parameter.requires_grad]
    optimiser.zero_grad()
    loss.backward(inputs=learning, retain_graph=keep)
    optimiser.step()
