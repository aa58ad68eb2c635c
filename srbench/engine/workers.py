"""Where jobs run: processes of this machine, or the workers of a Dask cluster."""

import os
import signal
import threading
import time
from concurrent.futures import Future
from typing import Any, Protocol, TypeAlias

from srbench.engine.job import THREAD_VARIABLES, Job, perform
from srbench.errors import InputError

Outcome: TypeAlias = Future[Exception | None]
CONNECT_SECONDS = 8
GPU_WORKERS = 4
"""A process that has used a GPU holds some of its memory until it ends, so only a few may."""
MEMORY_SETTINGS = {
    # loky takes 300 MB of growth for a leak, and importing torch alone comes near that.
    "LOKY_MAX_MEMORY_LEAK_SIZE": "4e9",
    # glibc would hand each step's arrays back to the system, and fault their pages in again.
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(128 << 20),
}


class Workers(Protocol):
    def capacity(self) -> int:
        """How many jobs to keep under way."""

    def gpu_free(self) -> bool:
        """Whether the next job may be one for a GPU."""

    def submit(self, job: Job) -> Outcome: ...

    def close(self) -> None: ...


class LocalWorkers:
    """One pool for each process, so that a plugin that crashes takes only its own job down."""

    def __init__(self, count: int) -> None:
        self.count = count
        self.pools: dict[Any, Outcome] = {}
        self.used_gpu: set[Any] = set()
        self._other_threads = set(threading.enumerate())

    def capacity(self) -> int:
        return self.count

    def gpu_free(self) -> bool:
        used = self.used_gpu & self.pools.keys()
        return len(used) < GPU_WORKERS or any(self.pools[pool].done() for pool in used)

    def submit(self, job: Job) -> Outcome:
        idle = []
        for pool, last in list(self.pools.items()):
            if last.done() and last.exception():
                del self.pools[pool]
            elif last.done():
                idle.append(pool)
        idle.sort(key=lambda pool: (pool in self.used_gpu) != job.on_gpu)
        pool = idle[0] if idle else _new_pool()
        if job.on_gpu:
            self.used_gpu.add(pool)
        self.pools[pool] = pool.submit(perform, job)
        return self.pools[pool]

    def close(self) -> None:
        for pool in self.pools:
            pool.shutdown(kill_workers=True)
        # These free the pools' semaphores. If Python exits first, it warns of a leak.
        for thread in set(threading.enumerate()) - self._other_threads:
            if thread.name == "QueueFeederThread":
                thread.join(timeout=1)


def _new_pool() -> Any:
    import loky

    environment = dict.fromkeys(THREAD_VARIABLES, "1") | MEMORY_SETTINGS
    return loky.ProcessPoolExecutor(
        1, initializer=_follow, initargs=(os.getpid(),), env=environment
    )


def _follow(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end with it even if it is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


class ClusterWorkers:
    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise InputError(
                "--scheduler needs the extra 'cluster': pip install '.[cluster]'"
            ) from None
        try:
            self.client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError) as error:
            raise InputError(f"No Dask scheduler answers at {address}: {error}") from None
        self.executor = self.client.get_executor(pure=False)

    def capacity(self) -> int:
        # With no worker yet, as in a SLURM queue, the first jobs wait at the scheduler.
        return 2 * max(len(self.client.nthreads()), 1)

    def gpu_free(self) -> bool:
        return True

    def submit(self, job: Job) -> Outcome:
        return self.executor.submit(perform, job)

    def close(self) -> None:
        self.client.close()
