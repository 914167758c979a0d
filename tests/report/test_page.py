import hashlib
import html
import re
import subprocess
import sys
import zipfile

import pandas as pd

from genesynergy.pathways.gene_sets import PoorMatch
from genesynergy.report import drawing, pathways, pea, pea_figures
from tests.workflow.study import COMPARISON


def text_of(page, part):
    """The words of the element with this id."""
    inside = re.search(rf'<(\w+) id="{part}"[^>]*>(.*?)</\1>', page, re.DOTALL)[2]
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", inside)).split())


def test_the_example_opens_with_what_was_planted_in_plain_words(example):
    page = (example.results / "report.html").read_text(encoding="utf-8")
    summary = text_of(page, "summary")
    assert summary.index("This study is simulated") < summary.index("What was found")
    for words in (
        "INTERACTOR",
        "“PLANTED_PATHWAY”",
        "PAIR_A + PAIR_B, of which no gene differs alone",
        "90% interval",
        "50% for guessing",
    ):
        assert words in summary
    assert not re.search(r"PEA|OBC|BEE|Δ|[a-z]\.[a-z_]{2}", summary)
    lines = re.findall(r"<dd>(.*?)</dd>", page.partition("</header>")[0], re.DOTALL)
    assert [line for line in lines if "<a href" not in line] == []
    assert sum(len(re.sub("<[^>]*>", "", line).split()) for line in lines) < 200
    files = {path.stem for path in (example.results / COMPARISON).glob("figures/*.svg")}
    assert set(re.findall(r'<figure data-name="(.*?)"', page)) == files
    assert str(example.folder) not in text_of(page, "study")


def test_the_methods_say_how_many_sets_had_a_bee_and_who_was_compared(results):
    results.change("classifiers.n_screened", {2: 435, 3: 4060})
    results.change("classifiers.n_mcmc", {2: 435, 3: 406})
    results.change("comparison.design.dropped", {"a": "no age", "b": "no age"})
    methods = text_of(results.page(), "methods")
    assert "a BEE was computed for all 435 pairs and the best 406 of 4,060 triples" in methods
    assert (
        "100 samples of “disease” were compared with 100 of “healthy”, and 2 others were dropped (no age: 2)" in methods
    )


def test_pathways_are_not_said_to_go_on_to_a_step_that_was_skipped(results):
    said = "selected for the tests against genes"
    assert said in pathways.section(results.found).introduction
    results.change("interactions.table", lambda rows: rows.head(0))
    assert said not in pathways.section(results.found).introduction


def test_files_are_named_without_their_place_on_this_machine(results):
    files = ["/home/me/my study/sets.gmt", "/home/me/runs/a/quant.sf", "/home/me/runs/ab/quant.sf"]
    page = results.page(checksums=dict.fromkeys(files, "0"), notes=[f"{file} was read." for file in files])
    assert "<li>sets.gmt was read.</li><li>a/quant.sf was read.</li><li>ab/quant.sf was read.</li>" in page
    assert "/home/me" not in page


def test_empty_stages_say_why_and_leave_the_methods(results):
    results.change("differences.table", lambda rows: rows.assign(is_de=False, fdr=0.8))
    for stage, reason in {"selection": "First", "interactions": "Second", "classifiers": "Third"}.items():
        results.change(f"{stage}.table", lambda rows: rows.head(0))
        results.change(f"{stage}.skipped", f"{reason} reason.")
    results.change("selection.n_tested", 0)
    results.change("classifiers.candidates", [])
    results.config["gene_sets"] = []
    page = results.page()
    assert "No gene is shown to differ" in text_of(page, "summary")
    for stage, words in {
        "pathways": "First reason. What to try. Name some in gene_sets",
        "pea": "Second",
        "obc": "Third",
    }.items():
        assert words in text_of(page, f"{COMPARISON}/{stage}")
    assert "simulated" not in text_of(page, "summary")
    assert "Love" in text_of(page, "methods")
    assert not re.search("Subramanian|Shao|Knight", text_of(page, "methods"))


def test_a_poor_match_of_gene_sets_is_in_the_summary(results):
    page = results.page(poor_matches=[PoorMatch("data/<b>.gmt", 4383, 1900, True)], orthologues_in="rat")
    assert "<b>.gmt fit this study poorly. The counts have 1,900 of their 4,383 genes." in text_of(page, "summary")
    assert "matched by spelling" in text_of(page, "summary")
    assert "their rat orthologues" in text_of(page, "methods")


def test_methods_follow_the_settings_and_comparisons_stand_side_by_side(results, example):
    def with_samples(rows):
        kinds = [
            rows.query("kind == 'bee'").assign(kind="sample", normalisation=name) for name in ("model", "counts", "raw")
        ]
        return pd.concat([rows, *kinds])

    results.change("classifiers.histogram", with_samples)
    results.change("interactions.checksums", {"genes.txt": "0123abcd"})
    results.change("selection.n_passed", {"gsea": 1, "ease": 0})
    results.add_comparison("second")
    config = results.config
    config["filter"] |= {"rule": "thresholds", "min_log_cpm": 2.5}
    config["pathways"]["methods"] = ["gsea", "ease"]
    config["pea"] |= {"methods": ["published"], "resamples": 12345, "genes": "genes.txt"}
    config["obc"] |= {"prior": "paper", "c": [2, 3], "compare_normalisations": True}
    page = results.page()

    methods = text_of(page, "methods")
    for words in (
        "log2 CPM of at least 2.5",
        "age and sex; second: none",
        "12,345 permutations",
        "Beta(2, 3)",
        "κ = 10",
    ):
        assert words in methods
    assert not re.search(r"filterByExpr|saddlepoint|MinePath| [.,]|[a-z]\.[A-Z]", methods)
    assert set(re.findall(r'href="#(ref-\w+)"', page)) == set(re.findall(r'id="(ref-\w+)"', page)) > {"ref-hosack"}
    for checksum in (
        "0123abcd",
        hashlib.sha256((example.results / "simulated/example/counts.tsv").read_bytes()).hexdigest(),
    ):
        assert checksum in text_of(page, "record")
    assert {path.stem.removeprefix("obc_") for path in (results.path / "figures").iterdir()} == {
        *("errors", "uncertainty", "delta", "normalisations", "normalisations-apart")
    }


def test_the_report_imports_nothing_slow():
    check = (
        "import sys, genesynergy.report.page; print(*{'jax', 'scipy.stats', 'sklearn', 'pydeseq2'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", check], text=True).split() == []


def test_snakemakes_own_report_holds_the_page_the_tables_and_every_figure(example, tmp_path):
    example.run("--report", tmp_path / "report.zip")
    with zipfile.ZipFile(tmp_path / "report.zip") as archive:
        held = {name.rsplit("/", 1)[-1] for name in archive.namelist() if "/data/raw/" in name}
    figures = {path.name for path in (example.results / COMPARISON).glob("figures/*.svg")}
    assert held == figures | {"report.html", "de.tsv", "pathways.tsv", "pea.tsv", "obc.tsv"}


def test_a_hit_with_a_column_of_two_groups_is_split_by_its_own_words(results):
    sheet = results.found.comparison.sheet
    results.change("interactions.environment", (sheet[["sex"]] == "M").astype(float))
    results.change("interactions.table", lambda rows: rows.head(1).assign(gene="sex", symbol="sex", kind="environment"))
    with drawing.style():
        (plot,) = pea_figures.interactions(results.found, pea.described(results.found))
    assert [text.get_text() for text in plot.figure.legends[0].texts] == ["sex: F", "sex: M"]
    ticks = [line.get_xdata() for line in plot.figure.axes[0].lines if line.get_marker() == "|"]
    assert list(map(len, ticks)) == [(sheet["sex"] == sex).sum() for sex in "FM"]
