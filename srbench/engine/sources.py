"""A hash of the code behind a module: its source, its project imports and library versions."""

import ast
import hashlib
import sys
from collections.abc import Iterator
from functools import cache
from importlib import metadata
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec, resolve_name
from pathlib import Path
from typing import NamedTuple

import srbench
from srbench.files import digest

DISTRIBUTIONS = {
    "cv2": "opencv-python-headless",
    "dlib": "dlib-bin",
    "PIL": "pillow",
    "sklearn": "scikit-learn",
}


class Source(NamedTuple):
    digest: str
    imports: frozenset[str]


def code_digest(module: str) -> str:
    return digest(*dependencies(module))


@cache
def dependencies(module: str) -> tuple[dict[str, str], dict[str, str]]:
    """The hash of each project module that `module` reaches, and the version of each library."""
    sources, libraries, queue = {}, {}, [module]
    while queue:
        name = queue.pop()
        package = name.partition(".")[0]
        if name in sources or package in sys.stdlib_module_names or name == "srbench":
            continue
        if package != module.partition(".")[0] and _is_library(package):
            libraries[package] = _version(package)
        elif source := _source(name):
            sources[name] = source.digest
            queue.extend(source.imports)
    return sources, libraries


def forget() -> None:
    """Read the files anew, as each run must: they may have been edited since the last."""
    for memo in (dependencies, _source, _find):
        memo.cache_clear()


@cache
def _find(name: str) -> ModuleSpec | None:
    """Locate a module without importing it or its parents."""
    parent, _, child = name.rpartition(".")
    if not parent:
        return (
            getattr(sys.modules[name], "__spec__", None) if name in sys.modules else find_spec(name)
        )
    folders = getattr(_find(parent), "submodule_search_locations", None)
    return PathFinder.find_spec(child, list(folders)) if folders else None


def _is_library(package: str) -> bool:
    spec = _find(package)
    if spec is None or package.startswith("srbench"):
        return False
    location = spec.origin or next(iter(spec.submodule_search_locations or ()), "")
    return not {"site-packages", "dist-packages"}.isdisjoint(Path(location).parts)


@cache
def _version(package: str) -> str:
    try:
        return metadata.version(DISTRIBUTIONS.get(package, package))
    except metadata.PackageNotFoundError:  # the full index is right, but takes half a second
        return " ".join(map(metadata.version, metadata.packages_distributions().get(package, ())))


@cache
def _source(name: str) -> Source | None:
    spec = _find(name)
    if spec is None or not spec.origin or not spec.has_location:
        return None
    content = Path(spec.origin).read_bytes()
    if not spec.origin.endswith(".py"):
        return Source(hashlib.sha256(content).hexdigest(), frozenset())
    package = name if spec.submodule_search_locations else name.rpartition(".")[0]
    return _parsed(content, spec.origin, package)


@cache
def _parsed(content: bytes, path: str, package: str) -> Source:
    tree = ast.parse(content, path)
    # The tree and not the text, so that comments and layout cost no retraining.
    return Source(digest(ast.dump(tree)), frozenset(_imports(tree, package)))


def _imports(tree: ast.AST, package: str) -> Iterator[str]:
    """Every name that may be a module which the code uses, also inside functions."""
    stack = [tree]
    while stack:
        match node := stack.pop():
            case ast.If(test=ast.Name(id="TYPE_CHECKING")):
                stack.extend(node.orelse)
            case ast.Import(names=aliases):
                yield from (alias.name for alias in aliases)
                if any(alias.name == "srbench" and alias.asname for alias in aliases):
                    yield from srbench.EXPORTS.values()
            case ast.ImportFrom(module=module, names=aliases, level=level) if package or not level:
                base = resolve_name("." * level + (module or ""), package)
                yield base
                yield from (_member(base, alias.name) for alias in aliases)
            case ast.Attribute(value=ast.Name(id="srbench"), attr=attribute):
                yield _member("srbench", attribute)
            case _:
                stack.extend(ast.iter_child_nodes(node))


def _member(module: str, name: str) -> str:
    exported = srbench.EXPORTS.get(name) if module == "srbench" else None
    return exported or f"{module}.{name}"
