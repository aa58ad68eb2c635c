"""A dataset made ready under a protocol: segmented, split, and cut into batches of originals."""

import logging
import statistics
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, Literal, TypeAlias

from srbench.catalogue import Catalogue, Shot, content_hash, headcount, numbered
from srbench.engine.runner import Runner
from srbench.engine.task import Keyed, Task, by_code, by_repr
from srbench.errors import InputError
from srbench.files import digest
from srbench.plugin.segmenter import Segmenter
from srbench.protocols.framing import frame
from srbench.protocols.rules import Protocol
from srbench.segment import segment_originals
from srbench.trials import Trials

log = logging.getLogger("srbench")
Segment: TypeAlias = Literal["annotation", "original", "restored"]
BATCH_PIXELS = 6_000_000
SEGMENT_BATCH = 64


@dataclass(frozen=True)
class Batch:
    start: int
    stop: int
    originals: Task
    regions: Keyed


@dataclass(frozen=True)
class Cohort:
    """The training or the test images, in the order of their trials."""

    shots: list[Shot]
    trials: Trials
    batches: list[Batch]

    @cached_property
    def keyed_trials(self) -> Keyed:
        trials = self.trials
        columns = [trials.identity.tolist(), trials.person.tolist(), trials.capture.tolist()]
        return Keyed(trials, digest(trials.pairing, trials.n_enrolled, columns))

    @cached_property
    def content_hash(self) -> str:
        return content_hash(self.shots)

    @property
    def regions(self) -> list[Any]:
        return [region for batch in self.batches for region in batch.regions.value]


class Corpus:
    """With no `segmenter`, regions are the annotation's."""

    def __init__(
        self,
        catalogue: Catalogue,
        kind: type[Protocol],
        segmenter: Segmenter | None,
        runner: Runner,
    ) -> None:
        self.catalogue, self.dataset = catalogue, catalogue.dataset
        shots = catalogue.shots
        log.info("%s: %s.", self.dataset.title, headcount(shots))
        _require(bool(shots), "no image is left")
        self.protocol = protocol = kind(self.dataset, shots)
        colour = self.dataset.modality == "face" and any(shot.info.shape[2] > 1 for shot in shots)
        self.channels = 3 if colour else 1

        whole_training, whole_test = protocol.split(shots)
        self.test_digests = {shot.info.digest for shot in whole_test if not shot.info.blank}
        training, test = protocol.admit(whole_training), protocol.admit(whole_test)
        if left_out := len(whole_training) + len(whole_test) - len(training) - len(test):
            log.info("Protocol %s leaves out %s images.", protocol.name, f"{left_out:,}")
        _check_enough(training, test)
        log.info("Training: %s.\nTest: %s.", headcount(training), headcount(test))
        self.data_hash = digest(content_hash(training), content_hash(test))

        self.segmenting: list[Task] = []
        """The tasks that segmented the test images."""
        if segmenter:
            self.segmenting = segmentation_tasks(test, catalogue, segmenter)
            training, test = (
                segmented(part, catalogue, segmenter, runner) for part in (training, test)
            )
            if missed := sum(shot.region is None for shot in test):
                log.info(
                    "No %s was found in %d of the test images, which count as failures.",
                    self.dataset.modality,
                    missed,
                )
        training = [shot for shot in training if shot.region is not None]
        _require(bool(training), f"no {self.dataset.modality} was found in any training image")
        self.training, self.test = self._cohort(training), self._cohort(test)

    def _cohort(self, shots: list[Shot]) -> Cohort:
        trials = Trials.arrange(
            self.protocol.name,
            numbered([shot.sample.identity for shot in shots]),
            numbered([shot.sample.person for shot in shots]),
        )
        shots = [shots[index] for index in trials.order]
        pixels = self.protocol.size[0] * self.protocol.size[1] * self.channels
        step = max(BATCH_PIXELS // pixels, 1)
        # No batch mixes enrolled images with probes, since some protocols restore only the probes.
        starts = [*range(0, trials.n_enrolled, step), *range(trials.n_enrolled, len(shots), step)]
        batches = []
        for start, stop in pairwise([*starts, len(shots)]):
            part = shots[start:stop]
            windows = [self.protocol.window(shot) for shot in part]
            inputs = (self.catalogue.images(part), by_repr(windows), self.channels)
            task = Task("frame", frame, *inputs, owner=self.dataset.name, size=len(part) * pixels)
            regions = [
                window.carry(shot.region) for window, shot in zip(windows, part, strict=True)
            ]
            batches.append(Batch(start, stop, task, by_repr(regions)))
        return Cohort(shots, trials, batches)

    @cached_property
    def notes(self) -> list[str]:
        """What a reader must know about any figure from this data."""
        zoom = statistics.median(self.protocol.window(shot).scale for shot in self.test.shots)
        notes = []
        if self.dataset.synthetic:
            notes.append("The images are synthetic: the figures say nothing about real people.")
        if zoom > 1.15:
            notes.append(
                f"The originals were enlarged {zoom:.1f} times to the protocol's size, so less is "
                "lost than the scale suggests."
            )
        if self.protocol.splits_by_eye:
            notes.append("The split is by eye, not by person: left eyes train and right eyes test.")
        if self.channels == 3:
            notes.append("PSNR and SSIM are of the BT.601 luma.")
        return notes


def segmented(
    shots: Sequence[Shot], catalogue: Catalogue, segmenter: Segmenter, runner: Runner
) -> list[Shot]:
    """The shots, with the regions that the segmenter finds on their originals."""
    tasks = segmentation_tasks(shots, catalogue, segmenter)
    regions = [region for batch in runner.values(tasks) for region in batch]
    return [replace(shot, region=region) for shot, region in zip(shots, regions, strict=True)]


def segmentation_tasks(
    shots: Sequence[Shot], catalogue: Catalogue, segmenter: Segmenter
) -> list[Task]:
    keyed = by_code(segmenter)
    return [
        Task(
            "segment",
            segment_originals,
            keyed,
            catalogue.images(shots[k : k + SEGMENT_BATCH]),
            owner=segmenter.name,
        )
        for k in range(0, len(shots), SEGMENT_BATCH)
    ]


def _check_enough(training: list[Shot], test: list[Shot]) -> None:
    counts = Counter((shot.sample.person, shot.sample.identity) for shot in test)
    people = {person for (person, _), count in counts.items() if count > 1}
    _require(
        len(people) >= 2,
        f"the test split has {headcount(test)}; it needs two people with a genuine pair each",
    )
    _require(bool(training), "the training split is empty")


def _require(condition: bool, fault: str) -> None:
    if not condition:
        raise InputError(f"Too few identities: {fault}.")
