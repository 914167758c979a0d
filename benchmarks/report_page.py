"""The report's page: its size, and how fast it opens and answers.

The study is `liver_govaere`, NASH against NAFL, with `go_bp` and default settings. Chromium opens the page from disk
with no window, at 1366 × 768. A time runs from the start of loading, or from the click or keystroke, to the end of the
first frame that has the answer, as the page's own clock gives it. Each is taken five times, in a page loaded anew, so
that nothing is unpacked or compiled beforehand. Writing the report includes its SVG files, but no import.
"""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks.data import folder
from benchmarks.measuring import timed
from genesynergy import analyse
from genesynergy.report.page import write_report

REPEATS = 5
FRAME = "new Promise(done => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"
ACT = f"""async ([selector, text]) => {{
    const element = document.querySelector(selector), start = performance.now();
    const opened = element.closest("tr.opens") && new Promise(done => addEventListener("hashchange", done));
    if (text) Object.assign(element, {{value: text}}).dispatchEvent(new Event("input"));
    else element.click();
    await opened;
    return await {FRAME} - start;
}}"""
ACTIONS = {
    "search for TUBB": ("#search", "TUBB"),
    "click a gene": ("[data-table=de] td.number", None),
    "click a pathway": ("[data-table=pathways] td.number", None),
    "click an interaction": ("[data-table=interaction] td.number", None),
    "click a set": ("[data-table=obc] td.number", None),
    "sort the genes by name": ("[data-table=de] th button", None),
    "sort the interactions by p": ("[data-table=interaction] th.number button", None),
    "filter the pathways by TUBB": ("[data-table=pathways] input", "TUBB"),
}


def seconds(path: Path) -> pd.DataFrame:
    from playwright.sync_api import sync_playwright

    rows = []
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=shutil.which("chromium")) as browser,
    ):
        for _ in range(REPEATS):
            for name, action in ACTIONS.items():
                with browser.new_page(viewport={"width": 1366, "height": 768}) as page:
                    page.goto(path.as_uri())
                    rows += [("open the page", page.evaluate(FRAME)), (name, page.evaluate(ACT, action))]
    times = pd.DataFrame(rows, columns=["action", "time"]).groupby("action", sort=False)["time"]
    return (times.agg(median="median", slowest="max") / 1000).round(3).reset_index()


def measured(results):
    with TemporaryDirectory() as place:
        _, cost = timed(write_report, results, Path(place))
        (own,), path = results.values(), Path(place, "report.html")
        sizes = {"samples": len(own.samples), "genes": len(own.de), "pathways": len(own.pathways)}
        sizes |= {"tests": len(own.pea), "sets": len(own.obc), "MB": path.stat().st_size / 1e6}
        yield "Size", pd.DataFrame([sizes | {"core-seconds to write": round(cost, 2)}])
        yield "Seconds", seconds(path)


def run():
    cohort, comparison = folder() / "cohorts/liver_govaere", {"column": "class", "case": "NASH", "control": "NAFL"}
    files = {"counts": cohort / "counts.tsv.gz", "samples": cohort / "samples.tsv"}
    yield from measured(analyse(**files, gene_sets=["go_bp"], comparisons={"nash_vs_nafl": comparison}))
