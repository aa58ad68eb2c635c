"""What a worker does with one task. Local and cluster workers both run `perform`."""

import errno
import json
import os
import pickle
import shutil
import sys
import threading
import traceback
from collections.abc import Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import cloudpickle
from filelock import FileLock

from srbench.cache import Cache, DamagedEntry
from srbench.engine.sources import code_digest
from srbench.engine.stopwatch import Stopwatch
from srbench.engine.task import Keyed, Parts, Task
from srbench.errors import InputError, PluginError
from srbench.plugin.base import Plugin
from srbench.plugin_files import import_file

THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
# Processor time and torch's seed belong to the process, so it runs one task at a time.
_one_at_a_time = threading.Lock()


@dataclass(frozen=True)
class Job:
    """A task as it travels. The call stays pickled until the worker has checked its own code."""

    key: str
    long: bool
    on_gpu: bool
    call: bytes
    code: dict[str, str]
    cache: Cache
    plugin_files: dict[str, Path]

    @classmethod
    def of(cls, task: Task, cache: Cache, plugin_files: dict[str, Path]) -> "Job":
        call = cloudpickle.dumps((task.function, [_pack(value, cache) for value in task.inputs]))
        return cls(task.key, task.long, task.on_gpu, call, task.code, cache, plugin_files)


@dataclass(frozen=True)
class Stored:
    key: str


class StoredParts(Sequence[Any]):
    """Results that are read from the cache when asked for, so that few are in memory at once."""

    def __init__(self, cache: Cache, keys: list[str]) -> None:
        self.cache, self.keys = cache, keys

    def __len__(self) -> int:
        return len(self.keys)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return StoredParts(self.cache, self.keys[index])
        return self.cache.load(self.keys[index])


def _pack(value: Any, cache: Cache) -> Any:
    if isinstance(value, Task):
        return Stored(value.key)
    if isinstance(value, Parts):
        return StoredParts(cache, [task.key for task in value.tasks])
    return value.value if isinstance(value, Keyed) else value


def perform(job: Job) -> Exception | None:
    """Compute a task into the cache. An error is returned, in a form that can always travel."""
    with _one_at_a_time, redirect_stdout(sys.stderr):  # standard output is for results
        try:
            _use_one_thread()
            _check_code(job)
            if job.long:
                _compute_once(job)
            elif job.key not in job.cache:
                _compute(job)
        except (DamagedEntry, InputError, PluginError) as error:
            return error
        except (Exception, SystemExit) as error:
            if isinstance(error, OSError) and error.errno in (
                errno.ENOSPC,
                errno.EDQUOT,
                errno.EFBIG,
            ):
                return InputError(
                    f"The disk that holds the cache, {job.cache.root}, is full. Free some space or "
                    "set SRBENCH_CACHE, and run again: finished stages are kept."
                )
            place = traceback.extract_tb(error.__traceback__)[-1]
            where = f"{Path(place.filename).name}, line {place.lineno}"
            return PluginError(f"{type(error).__name__}: {error} ({where})")
    return None


@cache
def _use_one_thread() -> None:
    """Threads change how sums are rounded, and figures must not depend on the machine's size."""
    import cv2
    import threadpoolctl

    os.environ.update(dict.fromkeys(THREAD_VARIABLES, "1"))
    threadpoolctl.threadpool_limits(1)
    cv2.setNumThreads(1)


def _check_code(job: Job) -> None:
    if not job.cache.root.is_dir():
        raise InputError(f"A worker cannot see the cache {job.cache.root}. Workers must share it.")
    for module, path in job.plugin_files.items():
        if module in job.code and module not in sys.modules:
            import_file(path)
    for module, expected in job.code.items():
        if code_digest(module) != expected:
            raise InputError(
                f"A worker has another version of {job.plugin_files.get(module, module)}, or of "
                "what it imports. Install the same everywhere, restart the workers, and run again."
            )


def _compute_once(job: Job) -> None:
    """Of two runs that need the same training, the second waits for the first."""
    workspace = job.cache.workspace(job.key)
    workspace.parent.mkdir(exist_ok=True)
    with FileLock(workspace.with_suffix(".lock")):
        if job.key in job.cache:
            return
        workspace.mkdir(exist_ok=True)
        with workspace.with_suffix(".progress").open("a", buffering=1) as file:

            def report(done: int, total: int, message: str = "") -> None:
                print(json.dumps([done, total, message]), file=file)

            _compute(job, workspace=workspace, report=report)
        shutil.rmtree(workspace)


def _compute(job: Job, **extras: Any) -> None:
    function, packed = pickle.loads(job.call)
    inputs = [_unpack(value, job.cache) for value in packed]
    for value in inputs:
        if isinstance(value, Plugin):
            value.warm_up()
    with Stopwatch() as watch:
        result = function(*inputs, **extras)
    job.cache.store(job.key, result, watch.seconds)


def _unpack(value: Any, cache: Cache) -> Any:
    if not isinstance(value, Stored):
        return value
    return _fitted(cache, value.key) if value.key.startswith("fit/") else cache.load(value.key)


@lru_cache(maxsize=2)
def _fitted(cache: Cache, key: str) -> Plugin:
    """A fitted plugin can be large, and serves many batches in a row."""
    return cache.load(key)
