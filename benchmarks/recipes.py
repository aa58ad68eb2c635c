"""Judging recipes at ×16 on a third of CASIA-Interval's training people."""

import time
from dataclasses import replace

import numpy as np

from srbench.metrics.fidelity import psnr
from srbench.metrics.roc import equal_error, slot_counts
from srbench.restore import restore
from srbench.session import Session
from srbench_comparators.lg import LogGabor

SCALE = 16


def training_split(data, annotations):
    """(to train on, to validate on). The test people are in neither."""
    with Session("casia-interval", data, annotations, jobs=1) as session:
        outline = session.flow.outline(SCALE, 0).value
        tasks = [batch.originals for batch in session.flow.corpus.training.batches]
        originals = np.concatenate(list(session.runner.values(tasks)))
    held = np.isin(outline.people, np.unique(outline.people)[::3])

    def part(indices):
        keys = "identities", "people", "regions"
        columns = {key: [getattr(outline, key)[index] for index in indices] for key in keys}
        return replace(outline, batches=[originals[indices]], **columns)

    return part(np.flatnonzero(~held)), part(np.flatnonzero(held))


def figures(method, validation):
    """PSNR, then EER and d′ in each scenario, over all pairs of different images."""
    lg, identities = LogGabor(), np.array(validation.identities)
    restored = restore(method, validation.small, validation.size)
    yield np.mean(list(map(psnr, validation.originals, restored)))
    same = identities[:, None] == identities
    probes = lg.encode(restored, validation.regions)
    for gallery in lg.encode(validation.originals, validation.regions), probes:
        scores = lg.compare(gallery, probes)
        genuine, impostor = np.sort(scores[same & ~np.eye(len(same), dtype=bool)]), scores[~same]
        counts = (slot_counts(np.sort(s), np.unique(genuine))[:, None] for s in (genuine, impostor))
        yield 100 * equal_error(*counts)[0][0]
        yield (genuine.mean() - impostor.mean()) / np.sqrt((genuine.var() + impostor.var()) / 2)


def with_recipe(network, recipe):
    return type("Varied", (network,), {"recipes": {"quick": recipe}})()


def print_table(methods, data, annotations):
    """`methods` are pairs of a title and a method."""
    training, validation = training_split(data, annotations)
    print("| | Training, s | PSNR, dB | `hr-sr` EER, % | d′ | `sr-sr` EER, % | d′ |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for title, method in methods:
        start = time.thread_time()
        method.fit(training)
        seconds = f"{time.thread_time() - start:.0f}"
        cells = (f"{value:.2f}" for value in figures(method, validation))
        print("|", " | ".join([title, seconds, *cells]), "|", flush=True)
