"""Computes whatever the cache lacks, in an order that respects what each task needs."""

import heapq
import shutil
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, wait
from pathlib import Path
from typing import Any

from rich.filesize import decimal

from srbench.cache import Cache, DamagedEntry
from srbench.engine.job import Job
from srbench.engine.progress import Bars
from srbench.engine.task import Task
from srbench.engine.workers import Outcome, Workers
from srbench.errors import InputError, PluginError
from srbench.terminal import log

POLL_SECONDS = 0.25
MAX_REPAIRS = 3


class Runner:
    def __init__(self, workers: Workers, plugin_files: dict[str, Path]) -> None:
        self.cache, self.workers, self.plugin_files = Cache(), workers, plugin_files
        self.failures: dict[str, PluginError] = {}
        self._repairs: Counter[str] = Counter()

    def values(self, tasks: Sequence[Task]) -> list[Any]:
        """Compute and load the results. Raises the first failure."""
        self.compute(tasks)
        return [self.value(task) for task in tasks]

    def value(self, task: Task) -> Any:
        return self._read(task, self.cache.load)

    def seconds(self, tasks: Iterable[Task]) -> float:
        return sum(self._read(task, self.cache.seconds) for task in tasks)

    def compute(self, targets: Sequence[Task]) -> None:
        """Bring the targets into the cache, but for those that end up in `failures`."""
        while plan := self._plan(targets):
            check_space(self.cache.root, sum(task.size for task in plan), "cache (SRBENCH_CACHE)")
            with Bars(plan, self.cache) as bars:
                for task, error in self._execute(plan, bars):
                    if isinstance(error, InputError):
                        raise error
                    if isinstance(error, DamagedEntry):
                        self._discard(error.args[0])
                    elif error:
                        reason = (
                            f"{task.owner or 'srbench'} failed in stage '{task.stage}': {error}"
                        )
                        self.failures[task.key] = PluginError(reason)

    def _read(self, task: Task, read: Callable[[str], Any]) -> Any:
        while task.key not in self.failures:
            try:
                return read(task.key)
            except DamagedEntry:
                self._discard(task.key)
                self.compute([task])
        raise self.failures[task.key]

    def _discard(self, key: str) -> None:
        if key in self.cache:
            self._repairs[key] += 1
            if self._repairs[key] > MAX_REPAIRS:
                raise InputError(f"The cache {self.cache.root} keeps losing data. Check its disk.")
            log.info("The cache entry %s is damaged; computing it again.", key)
        self.cache.discard(key)

    def _plan(self, targets: Sequence[Task]) -> list[Task]:
        """The tasks that are missing and can still succeed, each after those that it needs."""
        plan: list[Task] = []
        seen: set[str] = set()

        def visit(task: Task) -> None:
            if task.key in seen or task.key in self.failures:
                return
            seen.add(task.key)
            if task.key in self.cache:
                return
            for needed in task.needs():
                visit(needed)
                if needed.key in self.failures:
                    self.failures[task.key] = self.failures[needed.key]
                    return
            plan.append(task)

        for target in targets:
            visit(target)
        return plan

    def _execute(self, plan: list[Task], bars: Bars) -> Iterator[tuple[Task, BaseException | None]]:
        """Yield tasks as they end. Those that need a failed one never start."""
        planned = {task.key for task in plan}
        awaited = [{needed.key for needed in task.needs()} & planned for task in plan]
        dependants = defaultdict(list)
        for index, keys in enumerate(awaited):
            for key in keys:
                dependants[key].append(index)
        ready = _Ready(plan)
        for index, keys in enumerate(awaited):
            if not keys:
                ready.add(index)
        running: dict[Outcome, Task] = {}
        while ready or running:
            room = self.workers.capacity()
            while len(running) < room and (task := ready.take(self.workers.gpu_free())):
                bars.begin(task)
                running[self.workers.submit(Job.of(task, self.cache, self.plugin_files))] = task
            ended, _ = wait(running, POLL_SECONDS, FIRST_COMPLETED)
            bars.poll()
            for outcome in ended:
                task = running.pop(outcome)
                bars.end(task)
                error = _error_of(outcome)
                for index in () if error else dependants[task.key]:
                    awaited[index].remove(task.key)
                    if not awaited[index]:
                        ready.add(index)
                yield task, error


class _Ready:
    """The tasks that can start. Trainings go first, or the run would end with one busy core."""

    def __init__(self, plan: list[Task]) -> None:
        self.plan = plan
        self.heaps: dict[bool, list[tuple[bool, int]]] = {False: [], True: []}

    def __bool__(self) -> bool:
        return any(self.heaps.values())

    def add(self, index: int) -> None:
        task = self.plan[index]
        heapq.heappush(self.heaps[task.on_gpu], (not task.long, index))

    def take(self, gpu_free: bool) -> Task | None:
        heaps = [heap for on_gpu, heap in self.heaps.items() if heap and (gpu_free or not on_gpu)]
        return self.plan[heapq.heappop(min(heaps))[1]] if heaps else None


def _error_of(outcome: Outcome) -> Exception | None:
    if outcome.cancelled():
        return InputError("The scheduler went away. Run again: finished stages are kept.")
    if error := outcome.exception():
        return PluginError(
            f"its worker died, by a crash or for lack of memory ({type(error).__name__})"
        )
    return outcome.result()


def check_space(folder: Path, needed: int, name: str) -> None:
    free = shutil.disk_usage(folder).free
    if needed > free:
        raise InputError(
            f"This run needs about {decimal(needed)} in the {name}, but the disk of {folder} has "
            f"{decimal(free)} free. Free some space, or choose another disk."
        )
