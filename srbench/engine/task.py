"""A task is a pure function with its inputs, named by a hash of all that decides its result."""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import cloudpickle

from srbench.engine.sources import code_digest, dependencies
from srbench.files import digest, file_digest
from srbench.plugin.base import Plugin


@dataclass(frozen=True)
class Keyed:
    """An input that is cached under `key` and not under its value."""

    value: Any
    key: str
    code: dict[str, str] = field(default_factory=dict)
    """The hashes of modules that a worker must have in the same version."""


@dataclass(frozen=True)
class Parts:
    """An input of many tasks, which the function reads one at a time."""

    tasks: list["Task"]


class Task:
    """`function(*inputs)`, where each input is a JSON value, `Keyed`, `Parts` or another task.

    A `long` task also gets the keywords `workspace` and `report`. `size` estimates its result's
    bytes, and `owner` names the plugin to blame if it fails.
    """

    def __init__(
        self,
        stage: str,
        function: Callable[..., Any],
        *inputs: Any,
        owner: str = "",
        size: int = 0,
        long: bool = False,
    ) -> None:
        self.stage, self.function, self.inputs = stage, function, inputs
        self.owner, self.size, self.long = owner, size, long
        self.on_gpu: bool = any(map(_is_gpu_plugin, inputs))
        self.code = {function.__module__: code_digest(function.__module__)}
        stamps = [_stamp(value) for value in inputs]
        self.key = f"{stage}/{digest(self.code, function.__qualname__, stamps)}"
        for value in inputs:
            if isinstance(value, Keyed | Task):
                self.code |= value.code

    def needs(self) -> Iterator["Task"]:
        for value in self.inputs:
            if isinstance(value, Task):
                yield value
            elif isinstance(value, Parts):
                yield from value.tasks


def _is_gpu_plugin(value: Any) -> bool:
    if isinstance(value, Task):
        return value.stage == "fit" and value.on_gpu
    plugin = value.value if isinstance(value, Keyed) else None
    return isinstance(plugin, Plugin) and plugin.arithmetic.startswith("cuda")


def _stamp(value: Any) -> Any:
    if isinstance(value, Parts):
        return [task.key for task in value.tasks]
    return value.key if isinstance(value, Task | Keyed) else value


def by_repr(value: Any) -> Keyed:
    return Keyed(value, digest(repr(value)))


def by_code(plugin: Plugin) -> Keyed:
    """Key a plugin under its parameters, their files, its state, its arithmetic and its code."""
    kind = type(plugin)
    if dependencies(kind.__module__)[0] and kind.__module__ != "__main__":
        code, definition = {kind.__module__: code_digest(kind.__module__)}, kind.__qualname__
    else:  # defined in a notebook or a script, from where it travels by value
        code, definition = {}, cloudpickle.dumps(kind).hex()
    if "<locals>" in definition:  # it may close over values that its source does not show
        definition = cloudpickle.dumps(kind).hex()
    parameters = {
        key: _plain(value)
        for key, value in plugin.parameters.items()
        if key not in plugin.locations
    }
    files = [file_digest(file) for file in plugin.companions()]
    facts = [code, definition, parameters, files, plugin.arithmetic]
    return Keyed(plugin, digest(*facts, *state_digest(plugin).values()), code)


def state_digest(plugin: Plugin) -> dict[str, str]:
    """A hash of what an instance holds beyond its parameters, such as a model set from Python."""
    accounted = {*plugin.parameters, "label", "arithmetic", "_learned"}
    state = plugin.__getstate__()
    if isinstance(state, dict):
        state = {key: value for key, value in state.items() if key not in accounted}
    return {"(state)": hashlib.sha256(cloudpickle.dumps(state)).hexdigest()[:32]} if state else {}


def _plain(value: Any) -> Any:
    # A file named by a plain string counts as much as one named by a `Path`.
    if isinstance(value, Path) or (isinstance(value, str) and _is_file(value)):
        return file_digest(Path(value))
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return (
        repr(value)
        if isinstance(value, str | float | int | None)
        else cloudpickle.dumps(value).hex()
    )


def _is_file(text: str) -> bool:
    try:
        return Path(text).is_file()
    except (OSError, ValueError):
        return False
