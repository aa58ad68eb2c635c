"""Kills, crowding, damage and full disks end with the right figures or a clear error."""

import os
import resource
import shutil
import signal
import socket
import stat
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import psutil
import pytest
from conftest import COMMAND
from plugin_sources import BRIGHTER, TINY, brighter_that

import srbench
from srbench.cache import Cache
from srbench.engine import sources

# Tells the test that it has started, then waits for as long as the file `hold` exists.
HOLDING = brighter_that(
    "here = pathlib.Path(__file__).parent; (here / f'at-{os.getpid()}').touch()\n"
    "        while (here / 'hold').exists(): time.sleep(0.05)"
)
RUN = [COMMAND, "run", *TINY, "--plugin", "mine.py", "--sr", "brighter", "--out", "out"]


def figures(frame):
    return frame.set_index("id").sort_index()[["eer", "eer_high", "top1", "auc", "psnr"]].round(9)


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    plugin = tmp_path_factory.mktemp("plugin") / "mine.py"
    plugin.write_text(BRIGHTER)
    return figures(srbench.run("brighter", dataset=TINY[1], plugin=plugin))


@pytest.fixture
def start(tmp_path, monkeypatch, expected):
    """Starts processes in `tmp_path`, with an empty cache, and ends them after the test."""
    monkeypatch.setenv("SRBENCH_CACHE", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(HOLDING)
    started = []

    def start(command, **options):
        options = {"stderr": subprocess.PIPE, "stdout": subprocess.DEVNULL} | options
        started.append(subprocess.Popen(command, text=True, start_new_session=True, **options))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()


def finish(process, status=0):
    message = process.communicate(timeout=120)[1]
    assert process.returncode == status and "Traceback" not in message, message
    return message


def written():
    return figures(pd.read_csv("out/results.csv", dtype={"id": str}))


def until(condition):
    deadline = time.monotonic() + 120
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return value


def held_worker():
    return int(until(lambda: list(Path().glob("at-*")))[0].name.removeprefix("at-"))


@pytest.mark.parametrize("interrupt", [True, False], ids=["ctrl-c", "kill"])
def test_a_stopped_run_continues_from_its_finished_stages(start, expected, interrupt):
    Path("hold").touch()
    process = start(RUN)
    worker = psutil.Process(held_worker())
    assert not any(p.net_connections() for p in (worker, psutil.Process(process.pid)))
    if interrupt:
        os.killpg(process.pid, signal.SIGINT)
        finish(process, 130)
    else:
        process.kill()
    until(lambda: not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE)
    finished = {path: path.stat().st_ino for path in Cache().root.glob("*/[0-9a-f]*")}
    Path("hold").unlink()
    finish(start(RUN))
    assert finished and all(path.stat().st_ino == inode for path, inode in finished.items())
    assert written().equals(expected)


def test_two_runs_share_a_cache_and_an_out(start, expected):
    for process in [start([*RUN, "--sr", name]) for name in ("nearest", "bilinear")]:
        finish(process)
    assert len(written()) == 12 and written().loc[expected.index].equals(expected)


def test_damaged_entries_are_computed_again(start, expected):
    finish(start(RUN))
    for k, entry in enumerate(Cache().entries()):
        content = bytearray(entry.path.read_bytes())
        if content:
            content[[3, -2, len(content) // 2][k % 3]] ^= 1
        entry.path.write_bytes(content[: len(content) // 2] if k % 4 == 0 else content)
    shutil.rmtree("out")
    assert "damaged" in finish(start(RUN))
    assert written().equals(expected)


def test_a_disk_that_fills_up_gives_one_message(start, expected):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))

    assert "is full" in finish(start(RUN, preexec_fn=limit), 2)
    assert not list(Path().rglob("*.partial"))
    finish(start(RUN))
    assert written().equals(expected)


def test_a_run_that_cannot_fit_says_so_before_it_starts(start, monkeypatch):
    usage = shutil.disk_usage(".")._replace(free=100_000)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: usage)
    with pytest.raises(srbench.InputError, match=r"needs about .* 100\.0 kB free"):
        srbench.run(dataset=TINY[1])
    assert {entry.stage for entry in Cache().entries()} == {"inspect"}


def test_the_cache_is_private_and_prunes_only_itself(start, cli):
    cache = Cache()
    Path("cache/mine.txt").write_text("not the cache's")
    for days in range(4):
        cache.store(f"encode/{days}", bytes(1000), 0)
        os.utime(cache.root / f"encode/{days}", (time.time() - days * 86400,) * 2)
    assert not any(
        stat.S_IMODE(p.stat().st_mode) & 0o77 for p in (cache.root, cache.root / "encode/0")
    )
    assert "4.2 kB" in cli("cache", "info").stdout
    for option, left in ((("--older-than", "2.5d"), "012"), (("--max-size", "2.5kB"), "01")):
        cli("cache", "prune", *option)
        assert "".join(sorted(entry.path.name for entry in cache.entries())) == left
    cli("cache", "clear")
    assert [path.name for path in Path("cache").iterdir()] == ["mine.txt"]


def test_a_network_is_cached_under_the_trainer_but_not_under_other_networks():
    modules, libraries = sources.dependencies("srbench_sr.rcan")
    assert {"srbench.nn.trainer", "srbench_sr.architectures.rcan"} <= modules.keys()
    assert not any("ddasrgan" in name or "cli" in name for name in modules) and "torch" in libraries


@pytest.fixture
def cluster(start):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    dask, address = [sys.executable, "-m", "dask"], f"tcp://127.0.0.1:{port}"
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    quiet = {"stderr": subprocess.DEVNULL}
    start([*dask, "scheduler", "--port", str(port), *local], **quiet)

    def add_worker(**options):
        start(
            [*dask, "worker", address, "--nthreads", "1", "--no-nanny", *local], **quiet, **options
        )

    return address, add_worker


def test_a_cluster_gives_the_same_figures_and_survives_a_killed_worker(start, cluster, expected):
    address, add_worker = cluster
    add_worker()
    add_worker()
    Path("hold").touch()
    process = start([*RUN, "--scheduler", address])
    os.kill(held_worker(), signal.SIGKILL)
    Path("hold").unlink()
    finish(process)
    assert written().equals(expected)


def test_a_worker_with_other_code_is_refused(start, cluster):
    address, add_worker = cluster
    Path("mine.py").write_text(brighter_that("import my_settings"))
    Path("my_settings.py").write_text("VERSION = 2")
    Path("old").mkdir()
    Path("old/my_settings.py").write_text("VERSION = 1")
    add_worker(cwd="old")
    assert "another version of" in finish(start([*RUN, "--scheduler", address]), 2)


def test_an_unreachable_scheduler_is_named(monkeypatch):
    monkeypatch.setattr("srbench.engine.workers.CONNECT_SECONDS", 0.3)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(srbench.InputError, match=address):
            srbench.run(scheduler=address)


def test_few_workers_ever_use_the_gpu(tmp_path, monkeypatch):
    claim = '    def use_device(self, device): self.arithmetic = "cuda/float32"\n    def upscale'
    plugin = tmp_path / "mine.py"
    plugin.write_text(HOLDING.replace("    def upscale", claim))
    monkeypatch.setattr("srbench.engine.workers.GPU_WORKERS", 1)
    methods = [f"brighter:gain={gain}" for gain in (0.8, 0.9, 1.1, 1.2)]
    rows = srbench.run(methods, scale=[4, 8], dataset=TINY[1], plugin=plugin, jobs=3)
    assert (rows.sr == "brighter").sum() == 16
    assert len(list(tmp_path.glob("at-*"))) == 1
