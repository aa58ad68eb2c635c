"""A row's scores on disk: an .npz file that is written and read one block at a time."""

import io
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from srbench.arrays import Array
from srbench.errors import InputError
from srbench.files import replacing
from srbench.plugin.dataset import Sample
from srbench.trials import Trials

FORMAT_VERSION = 1


class Pairs(NamedTuple):
    gallery_identity: Array
    probe_identity: Array
    probe_name: Array
    scores: Array
    """NaN is a failure."""


class ScoreWriter:
    """The names and the pairs are the same in every row of a run, so they are compressed once."""

    def __init__(self, samples: Sequence[Sample], trials: Trials) -> None:
        self.shared = io.BytesIO()
        with zipfile.ZipFile(self.shared, "w", zipfile.ZIP_DEFLATED) as archive:
            _add(archive, "format", np.array(FORMAT_VERSION))
            for field in ("name", "identity", "person"):
                _add(archive, field, np.array([getattr(sample, field) for sample in samples]))
            _add(archive, "spans", np.array(trials.spans()))
            for k, spans in enumerate(trials.spans()):
                _add(archive, f"scored_{k}", np.packbits(trials.scored(*spans)))
                _add(archive, f"verified_{k}", np.packbits(trials.verified(*spans)))

    def write(self, path: Path, scores: Iterable[Array]) -> None:
        """`scores` has an array for each of the trials' spans."""
        with replacing(path) as partial:
            partial.write_bytes(self.shared.getbuffer())
            with zipfile.ZipFile(partial, "a") as archive:
                for k, values in enumerate(scores):
                    _add(archive, f"scores_{k}", values)


def _add(archive: zipfile.ZipFile, name: str, array: Array) -> None:
    member = zipfile.ZipInfo(f"{name}.npy")
    member.compress_type = archive.compression
    with archive.open(member, "w", force_zip64=True) as file:
        np.lib.format.write_array(file, array, allow_pickle=False)


def read_pairs(path: Path) -> Iterator[Pairs]:
    """The verification pairs, a block at a time."""
    try:
        with np.load(path, allow_pickle=False) as file:
            if file["format"] > FORMAT_VERSION:
                raise InputError(f"{path} was written by a newer srbench. Upgrade to read it.")
            names, identities = file["name"], file["identity"]
            for k, ((top, bottom), (left, right)) in enumerate(file["spans"]):
                scored, verified = (
                    np.unpackbits(file[f"{mask}_{k}"], count=(bottom - top) * (right - left)).view(
                        bool
                    )
                    for mask in ("scored", "verified")
                )
                i, j = np.divmod(np.flatnonzero(verified), right - left)
                scores = file[f"scores_{k}"][verified[scored]]
                yield Pairs(identities[top + i], identities[left + j], names[left + j], scores)
    except InputError:
        raise
    except (OSError, EOFError, KeyError, IndexError, ValueError, zipfile.BadZipFile) as error:
        raise InputError(f"{path} is not a whole score file: {error}") from None
