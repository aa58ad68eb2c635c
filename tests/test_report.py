import csv
import shutil
import subprocess

import invented
import numpy as np
import pandas as pd
import pytest
from invented import HOSTILE, row
from sklearn.metrics import roc_auc_score

from srbench import Sample
from srbench.cli.publish import report
from srbench.metrics.recognition import summarise
from srbench.publish.ranking import rank
from srbench.publish.report import write_report
from srbench.publish.score_files import write_score_files
from srbench.publish.tables import Table
from srbench.results.scores import ScoreWriter
from srbench.trials import Trials


@pytest.fixture(scope="module")
def hostile_report(tmp_path_factory):
    root = tmp_path_factory.mktemp("report")
    rows = [
        row(
            f"m{k}",
            0.05 + k / 200,
            label=name,
            comparator="../../$x^$",
            dataset="/tmp/a_b",
            notes=[name],
        )
        for k, name in enumerate(HOSTILE)
    ]
    write_report(rank(rows), root / "deep" / "out", None)
    return root


def test_names_cannot_choose_where_files_go(hostile_report):
    out = hostile_report / "deep" / "out"
    [folder] = [path for path in out.iterdir() if path.is_dir()]
    plots = {
        f"{plot}.{kind}"
        for plot in ("det", "roc", "cmc", "distributions")
        for kind in ("pdf", "svg", "png")
    }
    expected = {folder / name for name in plots | {"table.tex", "table.md"}} | {
        out / "tables.tex",
        out / "tables.md",
    }
    assert {path for path in hostile_report.rglob("*") if path.is_file()} == expected
    assert "=1+1" in (folder / "det.svg").read_text()
    assert "| 4 | a\\_b\\&c | 6.50 |" in (folder / "table.md").read_text()


@pytest.mark.skipif(not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="no LaTeX")
def test_latex_compiles_and_prints_names_as_they_are(hostile_report, tmp_path):
    shutil.copy(hostile_report / "deep" / "out" / "tables.tex", tmp_path)
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs}\begin{document}\input{tables}\end{document}"
    )
    for command in (["pdflatex", "-halt-on-error", "paper"], ["pdftotext", "paper.pdf"]):
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    text = (tmp_path / "paper.txt").read_text()
    for name in (HOSTILE[0], "=1+1", "b&c", "50% #1", r"\input{nothing}"):
        assert name in text


def test_a_spreadsheet_sees_no_formula():
    table = Table("", ["Method", "EER"], [["=1+1", "1.50"], ["@a,b", "2.00"]])
    assert list(csv.reader(table.csv().splitlines()))[1:] == [["'=1+1", "1.50"], ["'@a,b", "2.00"]]


def test_a_report_can_be_narrowed_and_needs_no_scores(tmp_path, caplog):
    caplog.set_level("INFO", "srbench")
    report(
        invented.write(tmp_path / "r", [row(scale=4), row(scale=8)]), tmp_path / "paper", scale=[4]
    )
    assert "no score files" in caplog.text
    [table] = tmp_path.rglob("table.md")
    assert table.parent.name.startswith("eyes-x4-hr-sr-lg-")


def test_score_files_give_other_tools_our_figures_failures_included(tmp_path):
    trials = Trials.arrange("full", np.repeat(np.arange(6), 3), np.repeat(np.arange(6), 3))
    samples = [Sample(f"={k}", f"p{who}", f"=eye,{who}") for k, who in enumerate(trials.identity)]
    random = np.random.default_rng(0)
    matrix = random.normal(size=(18, 18)) + (trials.identity[:, None] == trials.identity) - 5
    matrix[:, 7] = np.nan
    blocks = [matrix[slice(*r), slice(*c)][trials.scored(r, c)] for r, c in trials.spans()]
    ScoreWriter(samples, trials).write(tmp_path / "scores.npz", blocks)
    write_score_files(tmp_path / "scores.npz", tmp_path)

    ours, bob = summarise(trials, blocks).recognition, pd.read_csv(tmp_path / "bob.csv")
    same = bob.bio_ref_subject_id == bob.probe_subject_id
    assert (same.sum(), (~same).sum()) == (ours.n_genuine, ours.n_impostor)
    assert roc_auc_score(same, bob.score) == pytest.approx(ours.auc)
    assert bob.probe_template_id.str.startswith("'=").all()
    assert np.loadtxt(tmp_path / "genuine.txt") == pytest.approx(bob.score[same].to_numpy())
    assert np.loadtxt(tmp_path / "impostor.txt") == pytest.approx(bob.score[~same].to_numpy())
