"""The base class of super-resolution networks."""

import json
from abc import abstractmethod
from dataclasses import asdict, replace
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar

import numpy as np
from pydantic import Field

from srbench.arrays import Array, Images, Size
from srbench.errors import InputError, unknown
from srbench.files import file_digest
from srbench.nn.device import Precision, choose_arithmetic
from srbench.nn.recipe import Depth, Perceptual, Recipe, Shape, Width
from srbench.nn.views import View
from srbench.plugin.method import LearnedMethod
from srbench.plugin.training import Training
from srbench.plugin.weights import Weights

if TYPE_CHECKING:
    from torch import Tensor, nn

    from srbench.nn.batches import Batch
    from srbench.nn.checkpoints import Adopted
    from srbench.nn.inference import Enlarger
    from srbench.nn.runtime import Runtime
    from srbench.nn.trainer import Trainer

FULL_RECIPE = "paper"
NOT_LOSSES = ("step", "discriminator", "psnr", "eer")


class Network(LearnedMethod):
    """A method that the shared trainer trains. State `recipes`, and write `generator`.

    Import torch inside methods only, so that listing the plugins stays quick.
    """

    recipes: ClassVar[dict[str, Recipe]]
    shipped_file: ClassVar[Path | None] = None
    """Weights from `srbench train`, used whenever the same training is asked for."""

    recipe: str = "quick"
    steps: Annotated[int, Field(ge=1)] | None = None
    width: Width | None = None
    groups: Depth | None = None
    blocks: Depth | None = None
    batch: Annotated[int, Field(ge=1, le=1024)] | None = None
    patch: Annotated[int, Field(ge=8)] | None = None
    rate: Annotated[float, Field(gt=0)] | None = None
    precision: Precision = "auto"
    threads: Annotated[int, Field(ge=1, le=256)] = 1

    def __init__(self, **parameters: Any) -> None:
        super().__init__(**parameters)
        if self.recipe not in self.recipes:
            raise unknown(f"recipe of {self.name}", self.recipe, self.recipes)
        self.use_device("cpu")

    @abstractmethod
    def generator(self, shape: Shape) -> "nn.Module":
        """A new module, as `srbench.nn.generator` describes it."""

    def augment(self, view: View, random: np.random.Generator) -> View:
        """Vary a whole original, before the trainer cuts a patch and mirrors it."""
        return view

    def extra_losses(self, restored: "Tensor", batch: "Batch") -> "dict[str, tuple[float, Tensor]]":
        """More terms by name, each with its weight relative to the pixel loss."""
        return {}

    def trainer(self, recipe: Recipe, shape: Shape, training: Training) -> "Trainer":
        """A subclass of `Trainer` may bring its own sampler, validation or optimiser."""
        from srbench.nn.trainer import Trainer

        return Trainer(self, recipe, shape, training)

    def adopt(self, tensors: "dict[str, Tensor]") -> "Adopted":
        """Recognise a published checkpoint, or raise `ValueError` with the reason."""
        raise ValueError("this method reads only files from `srbench train`.")

    def base_recipe(self, modality: str) -> Recipe:
        return self.recipes[self.recipe]

    def plan(self, modality: str) -> Recipe:
        """The recipe, with the parameters that override it."""
        keys = "steps", "width", "groups", "blocks", "batch", "patch", "rate"
        changes = {key: value for key in keys if (value := getattr(self, key)) is not None}
        return replace(self.base_recipe(modality), **changes)

    @property
    def title(self) -> str:
        """`rcan (quick, steps=100)`. The bare name stands for the paper's recipe alone."""
        if self.label:
            return self.label
        record = self.learned.record if self.weights else self._request()
        name = record.get("published", self.name)
        details = [f"{key}={value}" for key, value in record.get("changes", {}).items()]
        if "recipe" in record and (details or record["recipe"] != FULL_RECIPE):
            details.insert(0, str(record["recipe"]))
        details += [self.weights.name] if self.weights else []
        details += [f"{k}={v}" for k, v in self.choices.items() if k in ("precision", "threads")]
        return f"{name} ({', '.join(details)})" if details else name

    def use_device(self, device: str) -> None:
        self.arithmetic = choose_arithmetic(device, self.precision)
        vars(self).pop("_enlarger", None)

    def runtime(self) -> "Runtime":
        from srbench.nn.runtime import Runtime

        device, precision = self.arithmetic.split("/")
        return Runtime(device, precision, self.threads)

    def warm_up(self) -> None:
        import_module("srbench.nn.storage")
        if self._learned:
            _ = self._enlarger

    def fit(self, training: Training) -> None:
        vars(self).pop("_enlarger", None)
        super().fit(training)

    def learn(self, training: Training) -> Weights:
        import torch

        from srbench.nn import storage

        recipe, runtime = self.plan(training.modality), self.runtime()
        shape = recipe.shape(training.batches[0].shape[3], training.small_size, training.size)
        with runtime.repeatable(), torch.random.fork_rng(devices=[]):
            trainer = self.trainer(recipe, shape, training)
            weights = storage.store(trainer.run(), shape, torch.float16)
            if not all(np.isfinite(array).all() for array in weights.arrays.values()):
                raise trainer.diverged("the weights have overflowed")
            probe = storage.probe(self, weights)
        curve = trainer.history.curve
        outcome = {
            "steps": recipe.steps,
            "losses": [key for key in curve[-1] if key not in NOT_LOSSES],
            "precision": runtime.precision,
            "plan": _as_json(recipe),
            "probe": probe,
            "curve": curve,
        }
        return Weights(weights.arrays, self._request() | weights.record | outcome)

    def shipped(self, training: Training) -> Weights | None:
        if not (self.shipped_file and self.shipped_file.exists()):
            return None
        weights = Weights.read(self.shipped_file)
        plan = _as_json(self.plan(training.modality))
        wanted = self._request() | {"method": self.name, "setting": training.setting, "plan": plan}
        if any(weights.record.get(key) != value for key, value in wanted.items()):
            return None
        from srbench.nn.storage import reproduces_probe

        return weights if reproduces_probe(self, weights) else None

    def read_weights(self, path: Path) -> Weights:
        from srbench.nn import storage

        if not storage.is_ours(path):
            return storage.read_published(self, path)
        weights = super().read_weights(path)
        try:
            storage.rebuild(self, weights)
        except ValueError as error:
            raise InputError(f"{path} does not fit {self.name}: {error}") from None
        if "probe" in weights.record and not storage.reproduces_probe(self, weights):
            raise InputError(
                f"{path} no longer gives the output that it gave when it was trained: the file or "
                f"{self.name}'s architecture has changed."
            )
        return weights

    def upscale(self, images: Images, size: Size) -> Array:
        return self._enlarger(images, size)

    @cached_property
    def _enlarger(self) -> "Enlarger":
        from srbench.nn.inference import Enlarger
        from srbench.nn.storage import rebuild

        generator, shape = rebuild(self, self.learned)
        return Enlarger(self.runtime().place(generator), shape, self.runtime())

    def _request(self) -> dict[str, Any]:
        """What was asked of the training, apart from where and how precisely it runs."""
        changes = {
            key: file_digest(value)[:8] if isinstance(value, Path) else value
            for key, value in self.choices.items()
            if key not in ("recipe", "precision", "threads", "weights")
        }
        return {"recipe": self.recipe, "changes": json.loads(json.dumps(changes, default=str))}

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "_enlarger"}


class AdversarialNetwork(Network):
    """A network whose recipes end in a GAN phase."""

    perceptual: Perceptual | None = None
    perceptual_file: Path | None = None
    """The perceptual network's weights, for a machine that cannot reach the model hub."""

    def plan(self, modality: str) -> Recipe:
        recipe = super().plan(modality)
        if recipe.gan and self.perceptual:
            return replace(recipe, gan=replace(recipe.gan, perceptual=self.perceptual))
        return recipe


def _as_json(recipe: Recipe) -> dict[str, Any]:
    return json.loads(json.dumps(asdict(recipe)))
