"""`srbench.run`: every method against every comparator, at every scale."""

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd

from srbench.engine.runner import check_space
from srbench.errors import PluginError
from srbench.flow import Cell
from srbench.restore import Blind
from srbench.results.assemble import Assembler
from srbench.results.frame import to_frame
from srbench.results.row import Row
from srbench.results.scores import ScoreWriter
from srbench.results.store import Store
from srbench.session import Session, Spec, listed


def run(
    sr: Spec | Iterable[Spec] | None = None,
    comparator: Spec | Iterable[Spec] | None = None,
    scale: int | Iterable[int] | None = None,
    *,
    seed: int | Iterable[int] | None = None,
    out: Path | str | None = None,
    inception_score: bool = False,
    **options: Any,
) -> pd.DataFrame:
    """Run the benchmark, and return one line for each row, with the columns of `results.csv`.

    The arguments are those of `srbench run`. A plugin is a spec such as "rcan:steps=500", a class
    or an instance, and a list stands for a repeated option. `options` are `dataset`, `data`,
    `annotations`, `protocol`, `segment`, `segmenter`, `degrade`, `device`, `jobs`, `scheduler` and
    `plugin`.

    Wrong input raises `InputError`. A plugin that fails costs only its own rows: it is logged, and
    listed in the result's `attrs["failures"]`.
    """
    with Session(**options) as session:
        scales, seeds = session.scales(scale), session.seeds(seed)
        asked = [spec for spec in listed(sr) if spec not in ("original", "blind")]
        methods = session.methods(["bicubic", *asked])
        comparators = session.comparators(listed(comparator))
        store = None if out is None else Store(session.output_folder(out))
        session.refuse_leaks(methods)
        grid = product(
            scales, seeds, [None, *methods, Blind()], comparators, session.protocol_kind.scenarios
        )
        cells = [
            Cell(method, group, scale, scenario, seed)
            for scale, seed, method, group, scenario in grid
        ]
        rows = _rows(session, cells, store, inception_score)
    frame = to_frame(rows)
    frame.attrs["failures"] = session.failures
    return frame


def _rows(
    session: Session, cells: Sequence[Cell], store: Store | None, inception: bool
) -> list[Row]:
    flow, runner, assembler = session.flow, session.runner, Assembler(session, inception)
    test = flow.corpus.test
    if store:
        blocks = [block for cell in cells for block in flow.matching(cell).blocks]
        check_space(store.folder, sum(block.size for block in blocks), "results folder")
        writer = ScoreWriter([shot.sample for shot in test.shots], test.trials)
    runner.compute([task for cell in cells for task in assembler.targets(cell)])
    rows = []
    try:
        for cell in cells:
            try:
                row = assembler.row(cell)
            except PluginError as error:
                session.fail(str(error))
                continue
            rows.append(row)
            if store:
                scores = map(runner.value, flow.matching(cell).blocks)
                store.add(row, partial(writer.write, scores=scores))
    finally:
        if store:
            store.write_table()
    return rows


def fidelity_table(
    sr: Spec | Iterable[Spec],
    scale: int | Iterable[int] | None = None,
    *,
    seed: int = 0,
    **options: Any,
) -> pd.DataFrame:
    """PSNR and SSIM alone, with no comparator. The arguments are those of `run`."""
    with Session(**options) as session:
        (seed,) = session.seeds([seed])
        grid = list(product(session.scales(scale), session.methods(listed(sr))))
        session.refuse_leaks(method for _, method in grid)
        assembler, records = Assembler(session), []
        session.runner.compute(
            [t for each, method in grid for t in session.flow.fidelity(method, each, seed)]
        )
        for each, method in grid:
            try:
                figures = assembler.fidelity(method, each, seed).model_dump(
                    exclude={"inception_score"}
                )
            except PluginError as error:
                session.fail(str(error))
                continue
            records.append({"sr": method.name, "sr_title": method.title, "scale": each, **figures})
    frame = pd.DataFrame(records)
    frame.attrs["failures"] = session.failures
    return frame
