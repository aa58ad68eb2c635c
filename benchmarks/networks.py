"""Training and inference at ×8, against the same module in plain float32 eager mode."""

from dataclasses import replace
from functools import partial

import numpy as np
import torch
from methods import SIZE, SMALL, noise_training

from srbench.nn.storage import rebuild
from srbench_sr.ddasrgan import DDASRGAN
from srbench_sr.irissr import IrisSR
from srbench_sr.masrgan import MASRGAN
from srbench_sr.nesrganplus import NESRGANPlus
from srbench_sr.rcan import RCAN
from srbench_sr.srcnn import SRCNN

IMAGES, BATCH, STEPS = 80, 16, 20


def plain(generator, images, size):
    with torch.no_grad():
        small = torch.tensor(images[..., 0])[:, None] / 255
        return [(generator(batch, size) * 255).numpy() for batch in small.split(BATCH)]


def plain_steps(method, generator, sampler):
    """With the same batches and losses."""
    optimiser, random = torch.optim.Adam(generator.parameters()), np.random.default_rng(0)
    for _ in range(STEPS):
        batch = sampler.draw(random)
        restored = generator(batch.small, batch.size)
        extras = (weight * loss for weight, loss in method.extra_losses(restored, batch).values())
        optimiser.zero_grad()
        sum(extras, torch.nn.functional.l1_loss(restored, batch.originals)).backward()
        optimiser.step()


def our_steps(trainer):
    for step in range(STEPS):
        trainer.step(step)


def plain_generator(method):
    """The frames turn their features channels-last, which plain eager mode would not."""
    generator, _ = rebuild(method, method.learned)
    for name, module in generator.named_modules():
        if name.endswith("trunk"):
            module.register_forward_pre_hook(lambda _, inputs: inputs[0].contiguous())
    return generator


def cases():
    training = noise_training(64)
    images = np.random.default_rng(0).integers(0, 256, (IMAGES, *SMALL, 1), np.uint8)
    for network in SRCNN, RCAN, NESRGANPlus, MASRGAN, DDASRGAN, IrisSR:
        method = network(weights=network.shipped_file)
        ours = partial(method.upscale, images, SIZE)
        baseline = partial(plain, plain_generator(method), images, SIZE)
        yield f"{method.name} ×8", "float32 eager", IMAGES, ours, baseline

        recipe, generator = replace(method.plan("iris"), gan=None), plain_generator(method).train()
        trainer = method.trainer(recipe, recipe.shape(1, SMALL, SIZE), training)
        ours = partial(our_steps, trainer)
        baseline = partial(plain_steps, method, generator, trainer.sampler)
        yield f"{method.name} training step", "float32 eager, with Adam", STEPS, ours, baseline
