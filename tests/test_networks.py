"""The five networks: their sizes, names and outputs."""

import pickle
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from network_fixtures import METHODS, psnr, tiny, training, with_random_weights

import srbench
from srbench.nn import inference
from srbench.nn.blocks import Noise
from srbench.nn.device import choose_arithmetic
from srbench.nn.discriminator import Discriminator
from srbench.nn.recipe import Shape
from srbench.nn.resizing import bicubic
from srbench.resizing import resize_matrix
from srbench_sr.architectures.selu_frame import Bicubic
from srbench_sr.ddasrgan import DDASRGAN
from srbench_sr.masrgan import MASRGAN
from srbench_sr.nesrganplus import NESRGANPlus
from srbench_sr.rcan import RCAN
from srbench_sr.srcnn import SRCNN


def count(module):
    return sum(parameter.numel() for parameter in module.parameters())


def noise(*shape):
    return np.random.default_rng(0).integers(0, 256, shape, np.uint8)


@pytest.mark.parametrize(
    ("method", "channels", "generator", "discriminator"),
    [
        (RCAN, 3, 15_592_355, None),
        (NESRGANPlus, 3, 16_839_299, 14_502_281),
        (MASRGAN, 3, 860_995, 1_833_001),
        (DDASRGAN, 3, 1_091_395, 1_833_001),
        (SRCNN, 1, 8_129, None),
    ],
)
def test_paper_recipes_have_the_published_sizes(method, channels, generator, discriminator):
    network = method(recipe="paper")
    plan = network.plan("iris")
    with torch.device("meta"):
        assert count(network.generator(plan.shape(channels, (8, 8), (32, 32)))) == generator
        if discriminator:
            assert count(Discriminator(3, plan.gan.widths, plan.gan.discriminator)) == discriminator


def test_plain_esrgan_has_the_published_size():
    shape = NESRGANPlus(recipe="paper").plan("iris").shape(3, (8, 8), (32, 32))
    with torch.device("meta"):
        plain = NESRGANPlus().generator(shape.model_copy(update={"variant": {"plus": 0}}))
    assert count(plain) == 16_697_987


def test_ddasrgan_follows_the_paper_for_each_modality():
    iris, face = (DDASRGAN(recipe="paper").plan(modality) for modality in ("iris", "face"))
    assert (iris.gan_steps, iris.batch, iris.gan.adversarial_weight) == (10_000, 4, 0.03)
    assert (face.gan_steps, face.batch, face.gan.adversarial_weight) == (80_000, 32, 0.08)


def test_listing_and_choosing_a_device_import_no_torch():
    names = ", ".join(f"srbench_sr.{method.name}" for method in METHODS)
    code = f"import sys, {names}; m = srbench_sr.rcan.RCAN(); m.use_device('cpu'); m.title"
    subprocess.run([sys.executable, "-c", f"{code}; assert 'torch' not in sys.modules"], check=True)


def test_precision_is_as_asked_or_native():
    assert choose_arithmetic("cpu", "float32") == "cpu/float32"
    assert choose_arithmetic("cuda", "bfloat16") == "cuda/bfloat16"
    native = "bfloat16" if torch.cpu._is_avx512_bf16_supported() else "float32"
    assert choose_arithmetic("cpu", "auto") == f"cpu/{native}"


def test_titles_show_any_reduced_recipe(tmp_path):
    assert RCAN().title == "rcan (quick)"
    assert RCAN(recipe="paper").title == "rcan"
    assert RCAN(recipe="paper", steps=10).title == "rcan (paper, steps=10)"
    assert RCAN(steps=10, label="mine").title == "mine"
    method = RCAN(steps=2)
    method.fit(training())
    method.learned.write(tmp_path / "a")
    assert RCAN(recipe="paper", weights=tmp_path / "a").title == "rcan (quick, steps=2, a)"


def test_bad_parameters_are_refused():
    with pytest.raises(srbench.InputError, match="Did you mean 'paper'"):
        RCAN(recipe="papr")
    with pytest.raises(srbench.InputError, match="no groups or blocks"):
        SRCNN(blocks=3)
    with pytest.raises(srbench.InputError, match="tripling"):
        NESRGANPlus(tripling=True)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("side", [115, 57, 39, 15])
def test_an_untrained_network_is_bicubic(method, side):
    shape = Shape(channels=1, small_size=(side, side), size=(231, 231), width=4)
    small = noise(1, side, side, 1) / 255
    output = method().generator(shape)(torch.tensor(small).float().movedim(3, 1), shape.size)
    expected = srbench.resize(small, shape.size)
    np.testing.assert_allclose(output.detach().movedim(1, 3), expected, atol=1e-5)


def test_the_resize_stays_exact_under_autocast():
    images = noise(2, 9, 14, 3) / 255
    with torch.autocast("cpu", torch.bfloat16):
        resized = bicubic(torch.tensor(images).float().movedim(3, 1), (31, 10))
    np.testing.assert_allclose(resized.movedim(1, 3), srbench.resize(images, (31, 10)), atol=1e-5)


def test_the_resize_has_the_gradient_of_its_matrices():
    images = torch.rand(2, 3, 5, 12, requires_grad=True)
    rows, columns = (torch.tensor(resize_matrix(*pair)).float() for pair in ((5, 17), (12, 7)))
    outer = torch.rand(2, 3, 17, 7)
    bicubic(images, (17, 7)).backward(outer)
    torch.testing.assert_close(images.grad, rows.T @ outer @ columns)


def test_the_gpus_bicubic_is_torchs(monkeypatch):
    features, layer = torch.rand(2, 3, 5, 7), Bicubic(3)
    expected = torch.nn.functional.interpolate(features, scale_factor=3, mode="bicubic")
    monkeypatch.setattr(torch.Tensor, "is_cpu", False)
    torch.testing.assert_close(layer(features), expected)


def test_noise_is_multiplicative_and_for_training_only():
    layer, features = Noise(), torch.full((4, 8, 32, 32), 3.0)
    torch.manual_seed(0)
    assert layer(features).std().item() == pytest.approx(0.3, rel=0.03)
    assert torch.equal(layer.eval()(features), features)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
def test_an_image_does_not_depend_on_its_batch(method, precision):
    network, images = with_random_weights(tiny(method, precision=precision)), noise(19, 9, 11, 1)
    together = network.upscale(images, (37, 45))
    assert np.abs(together - srbench.resize(images.astype(float), (37, 45))).mean() > 0.1
    for index in 5, 15, 18:
        alone = network.upscale(images[index : index + 1], (37, 45))
        np.testing.assert_array_equal(alone[0], together[index])


def test_grey_and_colour_networks_take_each_other_s_images():
    images = noise(2, 7, 5, 3)
    grey, colour = (with_random_weights(tiny(RCAN), channels) for channels in (1, 3))
    np.testing.assert_array_equal(
        grey.upscale(images, (20, 17))[..., 1:2], grey.upscale(images[..., 1:2], (20, 17))
    )
    rgb = colour.upscale(images[..., :1].repeat(3, 3), (20, 17))
    luma = (rgb @ [0.299, 0.587, 0.114])[..., None]
    np.testing.assert_allclose(colour.upscale(images[..., :1], (20, 17)), luma, atol=1e-3)
    assert grey.upscale(noise(1, 1, 1, 1), (3, 2)).shape == (1, 3, 2, 1)


def test_tiles_join_without_a_seam(monkeypatch):
    network, image = with_random_weights(tiny(SRCNN, precision="float32")), noise(1, 70, 101, 1)
    whole = network.upscale(image, (280, 404))
    monkeypatch.setattr(inference, "TILE_SIDE", 1)
    np.testing.assert_allclose(network.upscale(image, (280, 404)), whole, atol=0.01)
    assert network.upscale(image, (283, 400)).shape == (1, 283, 400, 1)


def test_a_used_network_pickles_without_torch():
    network, images = with_random_weights(tiny(RCAN)), noise(1, 8, 8, 1)
    output, pickled = network.upscale(images, (32, 32)), pickle.dumps(network)
    assert b"torch" not in pickled
    np.testing.assert_array_equal(pickle.loads(pickled).upscale(images, (32, 32)), output)


@pytest.mark.parametrize("method", METHODS)
def test_shipped_weights_are_current_and_good_in_either_precision(method, synthetic_crops):
    file = method.shipped_file
    weights = srbench.Weights.read(file)
    assert file.stat().st_size < 1.5e6
    setting = SimpleNamespace(modality="iris", setting=weights.record["setting"])
    assert method().shipped(setting), "Its recipe or architecture has changed: train it again."
    assert "synthetic" in weights.record["training_data"]
    small = srbench.resize(synthetic_crops, (29, 29)).astype(np.uint8)
    exact, fast = (
        psnr(method(weights=file, precision=precision).upscale(small, (231, 231)), synthetic_crops)
        for precision in ("float32", "bfloat16")
    )
    assert exact > psnr(srbench.resize(small, (231, 231)), synthetic_crops) + 0.5
    assert fast == pytest.approx(exact, abs=0.02)


@pytest.fixture(scope="module")
def synthetic_crops():
    from srbench_datasets.synthetic import Synthetic

    dataset, crops = Synthetic(), []
    for sample in list(dataset.samples())[-40::10]:
        x, y = (round(value) for value in sample.region.centre)
        padded = np.pad(np.atleast_3d(dataset.load(sample)), [(115,), (115,), (0,)], "edge")
        crops.append(padded[y : y + 231, x : x + 231])
    return np.stack(crops)
