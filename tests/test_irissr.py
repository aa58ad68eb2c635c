"""IrisSR: its generator, its differentiable code, its optimiser and its training."""

import subprocess
import sys
from dataclasses import replace

import cv2
import numpy as np
import pytest
import torch
from network_fixtures import psnr, tiny, training, with_random_weights

import srbench
from srbench.arrays import to_bytes
from srbench.degrade import Degradation
from srbench.iris.eye import Circle, Eye
from srbench.iris.unwrap import unwrap_masek
from srbench.nn.muon import whitening
from srbench.nn.network import Network
from srbench.nn.runtime import Runtime
from srbench.nn.views import View
from srbench_comparators.lg import log_gabor
from srbench_sr.iris_training.augmentation import varied
from srbench_sr.iris_training.codes import COLUMNS, ROWS, Gallery, Rings
from srbench_sr.iris_training.losses import separation
from srbench_sr.irissr import IrisSR

EYE = Eye(Circle(115, 115, 40), Circle(115, 115, 105))


def texture(seed, degrees=0):
    blobs = cv2.resize(np.random.default_rng(seed).normal(128, 30, (20, 20)), (231, 231))
    turn = cv2.getRotationMatrix2D((115, 115), degrees, 1)
    return to_bytes(cv2.warpAffine(blobs, turn, (231, 231)))[..., None]


@pytest.fixture(scope="module")
def gallery():
    """Three eyes, each also turned by nine degrees."""
    images = np.stack([texture(seed, degrees) for seed in range(3) for degrees in (0, 9)])
    names = list("aabbcc")
    return Gallery(
        srbench.Training([images], names, names, [EYE] * 6, (15, 15)), np.arange(6), Runtime()
    )


def respond(gallery, view):
    return gallery.rings(np.array([0]), [view]).respond(Runtime().tensor(view.image[None].copy()))


def test_the_response_is_the_comparators(gallery):
    image = texture(0)
    samples, _ = unwrap_masek(image[None], [EYE])
    wanted = log_gabor(samples[0, [0, -1]] / 255, 18)
    # Masek's columns run the other way round, which conjugates the response.
    columns = np.rint(-np.arange(120) / 120 % 1 * 239).astype(int)
    real, imaginary = respond(gallery, View(image))[0, :, [0, -1]].numpy()
    error = np.abs(real - 1j * imaginary - wanted[:, columns])
    assert error.mean() < 0.15 * np.abs(wanted).mean()


def test_the_gpus_sampling_is_torchs_also_outside_the_image(monkeypatch):
    torch.manual_seed(0)
    images, grid = torch.rand(2, 1, 40, 60), 2.4 * torch.rand(2, ROWS, COLUMNS, 2) - 1.2
    rings = Rings(grid, torch.ones(2, 1, ROWS, COLUMNS))
    expected = rings.respond(images)
    monkeypatch.setattr(torch.Tensor, "is_cpu", False)
    torch.testing.assert_close(rings.respond(images), expected)


def test_the_ring_follows_the_augmentation(gallery):
    plain = respond(gallery, View(texture(0)))
    moved = respond(gallery, varied(texture(0), 1, True, np.random.default_rng(3)).mirrored())
    assert torch.cosine_similarity(plain.flatten(), moved.flatten(), dim=0) > 0.95


def test_mates_are_turned_to_fit(gallery):
    assert (gallery.consensus(0) * gallery.code(0)).mean() > 0.75


def test_only_an_eyes_own_code_separates(gallery):
    indices = np.array([0, 2])
    rings = gallery.rings(indices, [View(texture(0))] * 2)
    rivals = gallery.rivals(indices, np.random.default_rng(0))
    own = torch.stack([gallery.code(index) for index in indices])
    assert rivals.foreign.sum(1).tolist() == [4, 4]
    assert separation(own, rings, rivals) > 5
    assert abs(separation(own.flip(0), rings, rivals)) < 1


def test_orthogonalising_evens_the_singular_values_and_keeps_the_vectors():
    matrices = torch.randn(3, 8, 72, generator=torch.Generator().manual_seed(0))
    left, _, right = torch.linalg.svd(matrices, full_matrices=False)
    middle = left.mT @ whitening(matrices @ matrices.mT) @ matrices @ right.mT
    values = middle.diagonal(dim1=1, dim2=2)
    assert torch.allclose(middle, torch.diag_embed(values), atol=1e-3)
    assert 0.6 < values.min() <= values.max() < 1.25


@pytest.mark.parametrize("side", [115, 57, 29, 15])
def test_training_beats_bicubic_at_any_scale(side, gallery):
    data = replace(gallery.training, small_size=(side, side))
    method = tiny(IrisSR, steps=80, batch=8, width=16)
    method.fit(data)
    restored = method.upscale(data.small, data.size)
    plain = srbench.resize(data.small, data.size)
    assert psnr(restored, data.originals) > psnr(plain, data.originals) + 0.5


@pytest.mark.parametrize(("noise", "least", "most"), [(0, 0, 0.3), (12, 1, 255)])
def test_only_a_clean_reduction_is_reproduced(noise, least, most):
    data = training((36, 36), degradation=Degradation(noise=noise))
    method = tiny(IrisSR, steps=60)
    method.fit(data)
    shrunk = srbench.resize(method.upscale(data.small, data.size).astype(float), data.small_size)
    assert least <= np.abs(shrunk - data.small).mean() < most


def test_an_interrupted_training_ends_with_the_same_weights(tmp_path, monkeypatch):
    def interrupt(done, total, message=""):
        if done == 4:
            raise KeyboardInterrupt

    monkeypatch.setattr("srbench.nn.trainer.CHECKPOINT_SECONDS", 0)
    method, messages = tiny(IrisSR, recipe="best", groups=2, steps=8), []
    with pytest.raises(KeyboardInterrupt):
        method.learn(training(workspace=tmp_path, report=interrupt))
    resumed = method.learn(training(workspace=tmp_path, report=lambda *a: messages.append(a[-1])))
    assert "resuming" in messages[0]
    np.testing.assert_equal(resumed.arrays, method.learn(training()).arrays)


@pytest.mark.parametrize(("trained", "given"), [(1, 1), (1, 3), (3, 3), (3, 1)])
def test_the_quick_enlargement_equals_the_shared_one(trained, given):
    method = with_random_weights(tiny(IrisSR), trained)
    images = np.random.default_rng(0).integers(0, 256, (6, 7, 10, given), np.uint8)
    shared = Network.upscale(method, images, (55, 81)).clip(0, 255)
    assert np.abs(method.upscale(images, (55, 81)) - shared).max() < 0.51


def test_an_image_is_restored_alike_in_any_batch_and_mirrored():
    method = with_random_weights(tiny(IrisSR, recipe="best", groups=2))
    images = np.random.default_rng(0).integers(0, 256, (20, 8, 8, 1), np.uint8)
    restored = method.upscale(images, (32, 32))
    assert np.array_equal(method.upscale(images[7:8], (32, 32))[0], restored[7])
    mirrored = method.upscale(images[:, :, ::-1], (32, 32))[:, :, ::-1]
    assert np.abs(mirrored.astype(int) - restored).max() <= 1


def test_large_weights_cannot_overflow_a_deep_trunk():
    method = with_random_weights(tiny(IrisSR, recipe="best", width=16, blocks=12))
    for array in method.learned.arrays.values():
        array *= 10
    assert method.upscale(np.full((1, 8, 8, 1), 255, np.uint8), (32, 32)).shape == (1, 32, 32, 1)


def test_training_without_circles_is_refused():
    with pytest.raises(srbench.InputError, match="circles"):
        tiny(IrisSR).fit(replace(training(), regions=[None] * 32))


def test_the_shipped_weights_are_those_of_the_default_recipe():
    record = IrisSR(weights=IrisSR.shipped_file).learned.record
    assert record["plan"] == tiny(IrisSR).learn(training()).record["plan"] | {
        key: getattr(IrisSR.recipes["quick"], key) for key in ("steps", "width", "blocks", "batch")
    }


def test_the_plugin_imports_no_torch():
    code = "import sys, srbench_sr.irissr; sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
