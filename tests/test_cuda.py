"""The networks on a GPU, against the CPU. Skipped without one."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from network_fixtures import METHODS, psnr, tiny, training

import srbench
from srbench.nn import trainer
from srbench_sr.irissr import IrisSR

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
NETWORKS = [*METHODS, IrisSR]


def on_gpu(method):
    method.use_device("cuda")
    return method


@pytest.mark.parametrize("network", NETWORKS)
def test_shipped_weights_give_the_cpus_images_in_any_batch(network):
    small = training((231, 231), (29, 29)).small
    cpu = network(weights=network.shipped_file, precision="float32").upscale(small, (231, 231))
    method = on_gpu(network(weights=network.shipped_file))
    gpu = method.upscale(small, (231, 231))
    assert np.abs(gpu.astype(float) - cpu).mean() < 0.001
    np.testing.assert_array_equal(method.upscale(small[7:8], (231, 231))[0], gpu[7])


@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
def test_training_beats_bicubic_and_its_weights_serve_a_cpu(precision, tmp_path):
    data, method = training(), on_gpu(tiny(IrisSR, steps=80, width=16, precision=precision))
    method.fit(data)
    method.learned.write(tmp_path / "weights")
    restored = IrisSR(weights=tmp_path / "weights").upscale(data.small, data.size)
    plain = srbench.resize(data.small, data.size)
    assert psnr(restored, data.originals) > psnr(plain, data.originals) + 0.5


@pytest.mark.parametrize(
    ("network", "recipe"), [(network, name) for network in NETWORKS for name in network.recipes]
)
def test_an_interrupted_training_ends_with_the_same_weights(network, recipe, tmp_path, monkeypatch):
    def interrupt(done, total, message=""):
        if done >= 10:
            raise KeyboardInterrupt

    method, data = on_gpu(tiny(network, recipe=recipe, steps=20)), training((65, 65), (16, 16))
    straight = method.learn(data)
    monkeypatch.setattr(trainer, "CHECKPOINT_SECONDS", 0)
    with pytest.raises(KeyboardInterrupt):
        method.learn(replace(data, workspace=tmp_path, report=interrupt))
    resumed = method.learn(replace(data, workspace=tmp_path))
    assert (resumed.digest(), resumed.record) == (straight.digest(), straight.record)


def test_the_command_gives_the_cpus_figures(cli, tmp_path):
    method = f"irissr:weights={IrisSR.shipped_file},precision=float32"
    for device in "cpu", "auto":
        cli("run", "--sr", method, "--device", device, "--out", device)
    cpu, gpu = (pd.read_csv(tmp_path / name / "results.csv") for name in ("cpu", "auto"))
    figures = ["eer", "psnr", "top1"]
    np.testing.assert_allclose(gpu[figures], cpu[figures], atol=0.001)
    assert any("cuda/float32" in row.read_text() for row in tmp_path.glob("auto/rows/*.json"))
