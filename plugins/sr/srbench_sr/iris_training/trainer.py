"""The shared trainer, with IrisSR's batches and optimiser."""

import math
from dataclasses import replace

import numpy as np

from srbench.nn.network import Network
from srbench.nn.recipe import Shape
from srbench.nn.trainer import Trainer
from srbench.nn.validation import Validation
from srbench.plugin.training import Training
from srbench_sr.iris_training.batches import IrisSampler
from srbench_sr.iris_training.codes import Gallery
from srbench_sr.iris_training.recipe import IrisRecipe

UNIT_AREA = 15 * 15


class IrisTrainer(Trainer):
    recipe: IrisRecipe

    def __init__(
        self, method: Network, recipe: IrisRecipe, shape: Shape, training: Training
    ) -> None:
        area = math.prod(min(side, recipe.patch or side) for side in training.small_size)
        each = max(1, round(recipe.batch * min(1, UNIT_AREA / area)))
        recipe = replace(recipe, batch=each * recipe.groups)
        super().__init__(method, recipe, shape, training)
        if recipe.faithful and not str(training.degradation):
            for name, parameter in self.generator.named_parameters():
                parameter.requires_grad_(".cleaner." not in name)  # so it stays at zero
        indices = self.sampler.indices
        if not recipe.validate:
            indices = np.arange(len(training.people))
            self.validation = Validation(training, indices[:0])
        gallery = Gallery(training, indices, self.runtime)
        self.sampler = IrisSampler(training, recipe, indices, method.augment, self.runtime, gallery)
