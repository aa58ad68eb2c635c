"""`srbench run`, and the table that it prints."""

from __future__ import annotations

import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich import box
from rich.table import Table

import srbench
from srbench import terminal
from srbench.cli.data_options import with_session_options
from srbench.cli.options import Comparators, Methods, Scales, Seeds
from srbench.terminal import printable

if TYPE_CHECKING:
    import pandas as pd

HEADINGS = ("EER %", "95% interval", "Top-1 %", "AUC", "PSNR", "SSIM", "Fail %")


@with_session_options
def run(
    sr: Methods = None,
    comparator: Comparators = None,
    scale: Scales = None,
    seed: Seeds = None,
    out: Annotated[
        Path | None, typer.Option(help="Add the rows and scores to this folder.", metavar="DIR")
    ] = None,
    inception_score: Annotated[
        bool, typer.Option("--inception-score", help="Also compute the Inception Score.")
    ] = False,
    **options: Any,
) -> None:
    """Score SR methods by how well their restorations are recognised."""
    frame = srbench.run(
        sr, comparator, scale, seed=seed, out=out, inception_score=inception_score, **options
    )
    if len(frame):
        print_results(frame)
    if frame.attrs["failures"]:
        raise typer.Exit(1)


def print_results(frame: pd.DataFrame) -> None:
    first = frame.iloc[0]
    data = first.dataset_title
    if first.synthetic and not data.startswith("synthetic"):
        data += " (synthetic)"
    setting = [data, f"protocol {first.protocol}", f"segment {first.segment}", first.degrade]
    terminal.out.print(printable(" · ".join(filter(None, setting))), style="bold")
    by = ["comparator_title", "scale", "scenario", "seed"]
    for (title, scale, scenario, seed), rows in frame.groupby(by, sort=False):
        heading = f"{title}, ×{scale}, {scenario}" + (f", seed {seed}" if frame.seed.any() else "")
        terminal.out.print(printable(f"\n{heading}"), style="bold")
        terminal.out.print(_table(rows))
    if frame.inception_score.notna().any():
        terminal.out.print("\nInception Score", style="bold")
        for _, row in frame.drop_duplicates(["sr_title", "scale", "seed"]).iterrows():
            terminal.out.print(
                printable(f"{row.inception_score:.3f}  {row.sr_title} at ×{row.scale}")
            )
    if first.notes:
        terminal.out.print(f"\n{first.notes}", style="italic")


def _table(rows: pd.DataFrame) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, padding=(0, 1, 0, 0), pad_edge=False)
    table.add_column("Method", overflow="fold")
    headings = HEADINGS if rows.failure_rate.any() else HEADINGS[:-1]
    for heading in headings:
        table.add_column(heading, justify="right", no_wrap=True)
    for row in rows.to_records():
        figures = [
            f"{row.eer * 100:.2f}",
            f"{row.eer_low * 100:.2f}–{row.eer_high * 100:.2f}",
            f"{row.top1 * 100:.1f}",
            f"{row.auc:.4f}",
            f"{row.psnr:.2f}" if math.isfinite(row.psnr) else "∞",
            f"{row.ssim:.3f}",
            f"{row.failure_rate * 100:.2f}",
        ]
        style = "dim" if row.sr in ("original", "blind") else None
        table.add_row(printable(row.sr_title), *figures[: len(headings)], style=style)
    return table
