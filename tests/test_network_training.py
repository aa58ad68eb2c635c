"""The shared trainer, its losses and its pretrained networks."""

import json
import math
from dataclasses import replace

import huggingface_hub
import numpy as np
import pytest
import torch
from network_fixtures import METHODS, psnr, tiny, training
from safetensors.torch import save_file

import srbench
from srbench.degrade import Degradation
from srbench.errors import PluginError
from srbench.nn import inception, losses, perceptual, trainer
from srbench.nn.batches import Sampler, hold_out
from srbench.nn.recipe import Adversarial, Recipe
from srbench.nn.runtime import Runtime
from srbench_sr.architectures import selu_frame
from srbench_sr.ddasrgan import DDASRGAN
from srbench_sr.masrgan import MASRGAN
from srbench_sr.nesrganplus import NESRGANPlus
from srbench_sr.rcan import RCAN
from srbench_sr.srcnn import SRCNN


@pytest.fixture(autouse=True)
def _no_hub(monkeypatch):
    def unreachable(*arguments):
        raise OSError("no route")

    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", lambda *arguments: None)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", unreachable)


def draw(data, augment=lambda view, random: view, **recipe):
    plan = Recipe(steps=1, width=8, batch=32, **recipe)
    return Sampler(data, plan, np.arange(32), augment, Runtime()).draw(np.random.default_rng(0))


def test_training_beats_bicubic_and_keeps_a_record():
    messages = []
    data = training(report=lambda done, total, message="": messages.append(message))
    method = tiny(SRCNN, steps=80, width=16, batch=4)
    method.fit(data)
    baseline = psnr(srbench.resize(data.small, data.size), data.originals)
    assert psnr(method.upscale(data.small, data.size), data.originals) > baseline + 0.2
    record = json.loads(json.dumps(method.learned.record))
    assert (record["steps"], record["losses"]) == (80, ["pixel"])
    assert record["size"] == sum(array.size for array in method.learned.arrays.values())
    assert [point["step"] for point in record["curve"]] == [20, 40, 60, 80]
    assert "validation PSNR" in messages[-1]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("recipe", "small_size"), [("quick", (20, 25)), ("paper", (7, 9))])
def test_every_recipe_trains_on_colour_at_odd_ratios(method, recipe, small_size):
    data = training((41, 51), small_size, channels=3)
    network = tiny(method, recipe=recipe, steps=2)
    network.fit(data)
    restored = network.upscale(data.small[:1], data.size)
    assert restored.shape == (1, 41, 51, 3)
    assert np.isfinite(restored).all()


class Averaged(NESRGANPlus):
    def base_recipe(self, modality):
        return Recipe(steps=1, width=8, average=0.9, gan=Adversarial(share=0.5))


@pytest.mark.parametrize("stop", [4, 8])
def test_a_resumed_run_gives_the_same_weights(stop, tmp_path, monkeypatch):
    def interrupt(done, total, message=""):
        if done >= stop:
            raise KeyboardInterrupt

    method, messages = tiny(Averaged, steps=8), []
    data = training(degradation=Degradation(noise=3))
    straight = method.learn(data)
    monkeypatch.setattr(trainer, "CHECKPOINT_SECONDS", 0)
    with pytest.raises(KeyboardInterrupt):
        method.learn(replace(data, workspace=tmp_path, report=interrupt))
    torch.manual_seed(123)
    resumed = method.learn(replace(data, workspace=tmp_path, report=lambda *a: messages.append(a)))
    assert messages[0][0] == stop - 1
    assert (resumed.digest(), resumed.record) == (straight.digest(), straight.record)
    assert method.learn(replace(data, seed=1, workspace=tmp_path)).digest() != straight.digest()


def test_validation_people_are_watched_and_never_learned_from():
    data = training()
    kept, held = hold_out(data)
    assert len(held) == 4
    assert not {data.people[i] for i in kept} & {data.people[i] for i in held}
    altered = data.originals.copy()
    altered[held] = 255 - altered[held]
    watched = replace(data, batches=[altered], measure_eer=lambda indices, restored: 0.25)
    plain, other = (tiny(RCAN, batch=16).learn(each) for each in (data, watched))
    assert plain.digest() == other.digest()
    assert other.record["curve"][-1]["eer"] == 0.25


def test_muon_allows_a_layer_that_is_passed_over():
    class Spare(RCAN):
        def generator(self, shape):
            generator = super().generator(shape)
            generator.spare = torch.nn.ModuleDict({"trunk": torch.nn.Conv2d(8, 8, 3)})
            return generator

    weights = tiny(Spare).learn(training())
    assert all(np.isfinite(array).all() for array in weights.arrays.values())


def test_a_single_person_trains_without_validation():
    weights = tiny(SRCNN).learn(replace(training(), people=["a"] * 32))
    assert weights.record["curve"][-1].keys() == {"step", "pixel"}


@pytest.mark.parametrize("rate", [3, 1e30])
def test_divergence_stops_with_advice(rate):
    with pytest.raises(PluginError, match=r"diverged at step \d+ of 60.*rcan:rate="):
        tiny(RCAN, steps=60, rate=rate).learn(training())


def test_batches_are_degraded_as_the_test_images_are():
    data = training(degradation=Degradation(blur=1, noise=2, jpeg=60))
    batch = draw(data, symmetry="none")
    np.testing.assert_array_equal(
        (batch.small * 255).round().movedim(1, 3), data.small[batch.indices]
    )
    mirrored = draw(replace(data, mirror=True), symmetry="none")
    assert {view.transform[0, 0] for view in mirrored.views} == {1, -1}


def test_masks_follow_crops_flips_and_warps():
    data = training()
    data.batches = [
        np.stack([eye.mask((37, 37))[..., None] * np.uint8(255) for eye in data.regions])
    ]
    shift = np.array([[1.0, 0, 1], [0, 1, -1]])
    batch = draw(data, lambda view, random: view.warped(shift), patch=6, symmetry="dihedral")
    assert batch.small.shape[2:] == (6, 6)
    assert batch.size == (25, 25)
    assert torch.equal(batch.masks(), batch.originals)


def test_masrgan_learns_from_its_masks():
    data = training()
    masked, unmasked = (tiny(MASRGAN, mask_weight=weight).learn(data) for weight in (1, 0))
    assert "mask" in masked.record["losses"]
    assert masked.digest() != unmasked.digest()
    with pytest.raises(PluginError, match="circles or landmarks"):
        tiny(MASRGAN).learn(training(regions=[None] * 32))


def test_losses_have_their_textbook_values():
    real, fake = torch.tensor([2.0, 0.0]), torch.tensor([-1.0, 0.5])
    logistic = [1 / (1 + math.exp(-margin)) for margin in (2.25, 0.25, 2, 0.5)]
    expected = -sum(map(math.log, logistic)) / 2
    assert losses.relativistic_loss(real, fake).item() == pytest.approx(expected)
    assert losses.masked_loss(real, fake, torch.tensor([1.0, 0.0])) == 1.5
    assert losses.feature_loss(fake, real, "absolute") == 1.75
    assert losses.feature_loss(fake, real, "relative") == 4.625 / 2


def test_the_gan_phase_uses_all_three_losses(tmp_path):
    file = tmp_path / "resnet.safetensors"
    save_file(perceptual.resnet18().state_dict() | {"fc.bias": torch.zeros(1)}, file)
    with_features = tiny(DDASRGAN, perceptual="resnet18", perceptual_file=file).learn(training())
    assert with_features.record["losses"] == ["pixel", "adversarial", "perceptual"]
    assert "adversarial" not in with_features.record["curve"][0]
    assert with_features.digest() != tiny(DDASRGAN).learn(training()).digest()
    with pytest.raises(srbench.InputError, match="does not hold the weights of timm/vgg19"):
        tiny(DDASRGAN, perceptual="vgg19", perceptual_file=file).learn(training())


def test_a_missing_perceptual_network_is_not_substituted():
    with pytest.raises(PluginError, match=r"Could not fetch timm/resnet18.*perceptual_file="):
        tiny(DDASRGAN, perceptual="resnet18").learn(training())


def test_vgg19_reads_torchvision_s_layout_and_stops_before_the_last_relu(tmp_path):
    numbers = [0, 2, 5, 7, 10, 12, 14, 16, 19, 21, 23, 25, 28, 30, 32, 34]
    widths = [3] + [64] * 2 + [128] * 2 + [256] * 4 + [512] * 8
    tensors = {}
    for number, inputs, width in zip(numbers, widths, widths[1:], strict=False):
        tensors[f"features.{number}.weight"] = torch.zeros(width, inputs, 3, 3, dtype=torch.half)
        tensors[f"features.{number}.bias"] = torch.full([width], -float(number))
    save_file(tensors, tmp_path / "vgg")
    features = perceptual.Features("vgg19", tmp_path / "vgg")
    assert sum(parameter.numel() for parameter in features.parameters()) == 20_024_384
    assert torch.equal(features(torch.rand(1, 1, 32, 16)), torch.full((1, 512, 2, 1), -34.0))


def test_inception_has_the_published_size_and_gives_probabilities(monkeypatch):
    network = inception.inception_v3().eval()
    assert sum(parameter.numel() for parameter in network.parameters()) == 23_834_568
    monkeypatch.setattr(inception, "_classifier", lambda: network)
    probabilities = inception.class_probabilities(training().originals[:1])
    assert probabilities.shape == (1, 1000)
    assert probabilities.sum() == pytest.approx(1)


def test_shipped_weights_serve_only_the_training_that_made_them(tmp_path, monkeypatch):
    data, method = training(data_hash="a"), tiny(DDASRGAN, steps=10)
    method.fit(data)
    method.learned.write(tmp_path / "shipped")
    monkeypatch.setattr(DDASRGAN, "shipped_file", tmp_path / "shipped")
    same = tiny(DDASRGAN, steps=10, precision="float32", label="x")
    assert same.shipped(data).digest() == method.learned.digest()
    assert tiny(DDASRGAN, steps=11).shipped(data) is None
    for change in {"seed": 1}, {"data_hash": "b"}, {"degradation": Degradation(noise=1)}:
        assert method.shipped(replace(data, **change)) is None
    monkeypatch.setattr(selu_frame, "TRUNK_GAIN", 0.4)
    assert method.shipped(data) is None
    with pytest.raises(srbench.InputError, match="architecture has changed"):
        DDASRGAN(weights=tmp_path / "shipped").validate()
