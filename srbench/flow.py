"""The graph of tasks from originals to metrics. Nothing is computed here.

degrade → restore → (segment again) → templates → scores → metrics
                 └→ PSNR, SSIM
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, NamedTuple

from srbench.catalogue import headcount
from srbench.corpus import Batch, Cohort, Corpus
from srbench.degrade import Degradation
from srbench.engine.task import Keyed, Parts, Task, by_code, by_repr
from srbench.files import digest
from srbench.fit import fit
from srbench.fusion import fit_rule, fuse
from srbench.metrics.fidelity import fidelity
from srbench.metrics.inception import classify, inception_score
from srbench.metrics.recognition import summarise
from srbench.plugin.comparator import Comparator
from srbench.plugin.method import SRMethod
from srbench.plugin.segmenter import Segmenter
from srbench.plugin.training import Training
from srbench.restore import Blind, degrade, restore
from srbench.scores import match
from srbench.segment import segment_again
from srbench.templates import encode
from srbench.trials import Span
from srbench.watcher import Watcher

TEMPLATE_BYTES = 4096  # a guess, for the check of disk space


class Cell(NamedTuple):
    """One row to compute. No `method` stands for the originals; several comparators are fused."""

    method: SRMethod | None
    comparators: tuple[Comparator, ...]
    scale: int
    scenario: str
    seed: int


@dataclass(frozen=True)
class View:
    """A batch as a comparator is to see it."""

    batch: Batch
    images: Task
    regions: Task | Keyed


@dataclass(frozen=True)
class Matching:
    encoded: list[Task]
    """Of the probes' side."""
    matched: list[Task]
    blocks: list[Task]
    """The scores, one task for each of the trials' spans."""


class Flow:
    """`resegmenter` finds regions anew on restored images. `watcher` is only shown in training."""

    def __init__(
        self,
        corpus: Corpus,
        degradation: Degradation,
        bicubic: SRMethod,
        resegmenter: Segmenter | None = None,
        watcher: Comparator | None = None,
    ) -> None:
        self.corpus, self.degradation, self.bicubic = corpus, degradation, bicubic
        self.resegmenter, self.watcher = resegmenter, watcher
        # Rows share most of their tasks, so each is made once.
        for name in (
            "keyed",
            "fitted",
            "outline",
            "views",
            "encoded",
            "fidelity",
            "matching",
            "summary",
        ):
            setattr(self, name, cache(getattr(self, name)))

    def keyed(self, plugin: Any) -> Keyed:
        return by_code(plugin)

    def outline(self, scale: int, seed: int) -> Keyed:
        """The `Training`, short of its images."""
        corpus, cohort = self.corpus, self.corpus.training
        samples = [shot.sample for shot in cohort.shots]
        regions = [batch.regions.key for batch in cohort.batches]
        training = Training(
            batches=(),
            identities=[sample.identity for sample in samples],
            people=[sample.person for sample in samples],
            regions=cohort.regions,
            small_size=corpus.protocol.small_size(scale),
            degradation=self.degradation,
            seed=seed,
            modality=corpus.dataset.modality,
            mirror=corpus.protocol.mirror,
            description=f"{corpus.dataset.name}: {headcount(cohort.shots)}",
            digests=[shot.info.digest for shot in cohort.shots],
            data_hash=digest(cohort.content_hash, corpus.protocol.name, not corpus.segmenting),
        )
        facts = [
            training.data_hash,
            training.description,
            training.small_size,
            str(self.degradation),
        ]
        return Keyed(training, digest(facts, seed, regions, training.identities, training.people))

    def fitted(self, plugin: SRMethod | Comparator, scale: int, seed: int) -> Task | Keyed:
        if not plugin.needs_fit:
            return self.keyed(plugin)
        originals = Parts([batch.originals for batch in self.corpus.training.batches])
        # The watcher is outside the key: what it shows has no effect on the weights.
        watcher = Keyed(
            self.watcher and Watcher(self.watcher),
            "",
            self.keyed(self.watcher).code if self.watcher else {},
        )
        inputs = (self.keyed(plugin), self.outline(scale, seed), originals, watcher)
        return Task("fit", fit, *inputs, owner=f"{plugin.title} at ×{scale}", long=True)

    def small(self, batch: Batch, scale: int, seed: int) -> Task:
        size = self.corpus.protocol.small_size(scale)
        inputs = (
            batch.originals,
            by_repr(self.degradation),
            size,
            seed if self.degradation.noise else 0,
        )
        return Task("degrade", degrade, *inputs, size=batch.originals.size // scale**2)

    def probe_batches(self, cohort: Cohort) -> list[Batch]:
        """The batches that are ever restored."""
        first = 0 if "sr-sr" in self.corpus.protocol.scenarios else cohort.trials.n_enrolled
        return [batch for batch in cohort.batches if batch.start >= first]

    def views(
        self, method: SRMethod | None, scale: int, seed: int, training: bool = False
    ) -> list[View]:
        """The batches that take part as probes, restored by `method`."""
        cohort = self.corpus.training if training else self.corpus.test
        if method is None:
            return [View(batch, batch.originals, batch.regions) for batch in cohort.batches]
        if isinstance(method, Blind):  # the same at every scale
            scale, seed = self.corpus.protocol.default_scale, 0
        views = []
        for batch in self.probe_batches(cohort):
            inputs = (
                self.fitted(method, scale, seed),
                self.small(batch, scale, seed),
                self.corpus.protocol.size,
            )
            images = Task(
                "restore", restore, *inputs, owner=method.title, size=batch.originals.size
            )
            view = View(batch, images, batch.regions)
            if segmenter := self.resegmenter:
                found = Task(
                    "segment",
                    segment_again,
                    self.keyed(segmenter),
                    images,
                    batch.regions,
                    owner=segmenter.name,
                )
                view = replace(view, regions=found)
            views.append(view)
        return views

    def fidelity(self, method: SRMethod, scale: int, seed: int) -> list[Task]:
        return [
            Task("fidelity", fidelity, view.batch.originals, view.images, view.batch.regions)
            for view in self.views(method, scale, seed)
        ]

    def inception(self, method: SRMethod | None, scale: int, seed: int) -> Task:
        views = self.views(method, scale, seed)
        classes = [Task("inception", classify, view.images) for view in views]
        return Task("inception", inception_score, Parts(classes))

    def encoded(
        self, method: SRMethod | None, comparator: Comparator, scale: int, seed: int, training: bool
    ) -> list[tuple[Batch, Task]]:
        encoder = self.fitted(comparator, scale, seed)
        return [
            (
                view.batch,
                Task(
                    "encode",
                    encode,
                    encoder,
                    view.images,
                    view.regions,
                    owner=comparator.title,
                    size=(view.batch.stop - view.batch.start) * TEMPLATE_BYTES,
                ),
            )
            for view in self.views(method, scale, seed, training)
        ]

    def matching(self, cell: Cell, training: bool = False) -> Matching:
        if len(cell.comparators) > 1:
            return self._fused(cell)
        method, (comparator,), scale, scenario, seed = cell
        cohort = self.corpus.training if training else self.corpus.test
        gallery, probes = (
            self.encoded(side, comparator, scale, seed, training)
            for side in (method if scenario == "sr-sr" else None, method)
        )
        blocks = []
        for rows, columns in cohort.trials.spans():
            offsets, parts = zip(_covering(gallery, rows), _covering(probes, columns), strict=True)
            inputs = (
                self.fitted(comparator, scale, seed),
                cohort.keyed_trials,
                (rows, columns),
                offsets,
            )
            size = 4 * (rows.stop - rows.start) * (columns.stop - columns.start)
            blocks.append(Task("match", match, *inputs, *parts, owner=comparator.title, size=size))
        return Matching([task for _, task in probes], blocks, blocks)

    def _fused(self, cell: Cell) -> Matching:
        """One rule serves every method: it is fitted on training people, restored by bicubic."""
        alone = [cell._replace(comparators=(comparator,)) for comparator in cell.comparators]
        lessons = [
            Parts(self.matching(each._replace(method=each.method and self.bicubic), True).blocks)
            for each in alone
        ]
        rule = Task("fuse", fit_rule, self.corpus.training.keyed_trials, *lessons, owner="fusion")
        parts = [self.matching(each) for each in alone]
        blocks = [
            Task("fuse", fuse, rule, *scores, size=scores[0].size)
            for scores in zip(*(part.blocks for part in parts), strict=True)
        ]
        encoded = [task for part in parts for task in part.encoded]
        return Matching(encoded, [task for part in parts for task in part.matched] + blocks, blocks)

    def summary(self, cell: Cell) -> Task:
        original = [self.summary(cell._replace(method=None))] if cell.method else []
        scores = Parts(self.matching(cell).blocks)
        return Task("metrics", summarise, self.corpus.test.keyed_trials, scores, *original)


def _covering(encoded: Sequence[tuple[Batch, Task]], span: Span) -> tuple[int, Parts]:
    """The templates that a span needs, and the index of the image that they begin with."""
    needed = [(b, task) for b, task in encoded if b.start < span.stop and b.stop > span.start]
    return needed[0][0].start, Parts([task for _, task in needed])
