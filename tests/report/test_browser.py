"""The page in Chromium and Firefox, against the tables that it was made from."""

import re
import xml.etree.ElementTree as ET
from io import BytesIO
from itertools import pairwise
from urllib.parse import quote

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import yaml
from PIL import Image

from genesynergy.config import complete
from genesynergy.report import embedded, pea
from genesynergy.report.page import write_report
from tests.report.browsers import Chromium
from tests.report.study import CASE, COLUMN, CONTROL, GENE, PATHWAY, SAMPLE

pytestmark = pytest.mark.xdist_group("browser")


def table(comparison, key):
    return f"main [data-comparison='{comparison}'] [data-table='{key}']"


def address(*parts):
    return "/".join(quote(str(part), safe="") for part in parts)


def column(page, box, heading):
    return page.texts(f"{box} td[data-heading='{heading}']")


def csv(page, box):
    return pd.read_csv(BytesIO(page.download(page.mark(f"{box} button", "CSV"))), float_precision="round_trip")


def as_saved(names):
    return [f"'{name}" if name[0] in "=+-@" else name for name in names]


def points(series):
    """The x and y of each sample in a chart's two classes."""
    return pd.DataFrame({point["tip"].split("\n")[0]: point["value"] for own in series[:2] for point in own["data"]}).T


def assert_levels(drawn, values):
    """To half of one of the 255 steps of the gene's range."""
    assert drawn[values.index].to_numpy() == pytest.approx(values.to_numpy(), abs=np.ptp(values) / 500)


def pixel_of(page, box, x, y):
    script = """([selector, point]) => {
        const box = document.querySelector(`${selector} .chart`), corner = box.getBoundingClientRect();
        const [x, y] = window.echarts.getInstanceByDom(box).convertToPixel("grid", [point.x, point.y]);
        return [Math.round(corner.x + x), Math.round(corner.y + y)];
    }"""
    return page.run(script, [box, {"x": x, "y": y}])


def look_up(page, text):
    page.type("#search", text)
    page.click("#matches a")
    return page.text("#card")


def test_tables_are_saved_whole_and_agree_with_the_results(page, found):
    for name, own in found.items():
        tests = own.pea[own.pea["method"] == "coupling"]
        for key, frame, columns in [
            ("de", own.de, {"Gene: id": "gene", "log2 fold change": "log2_fold_change", "p": "p_value", "FDR": "fdr"}),
            ("pathways", own.pathways, {"Pathway: id": "pathway", "NES": "nes", "Leading genes": "leading_edge"}),
            ("coupling", tests, {"Pathway: id": "pathway", "p": "p_value", f"Slope in {CASE}": "slope_case"}),
            ("obc", own.obc, {"Error": "error", "90%: to": "error_high", "Kind": "kind", "BEE": "bee", "Δ": "delta"}),
        ]:
            if page.run("box => !document.querySelector(`${box} select`).hidden", table(name, key)):
                page.choose(f"{table(name, key)} select", "All rows")
            saved = csv(page, table(name, key))
            for heading, source in columns.items():
                if pd.api.types.is_float_dtype(frame[source]):
                    np.testing.assert_allclose(saved[heading], frame[source], rtol=1e-6)
                else:
                    assert list(saved[heading]) == as_saved(frame[source])


def test_sorting_and_filtering_reach_every_row(page, found):
    genes, sets, box = found["other"].de, found["other"].obc, table("other", "de")
    assert column(page, box, "Gene") == list(genes["gene"][:10])
    # As text, "1,200" would come before "900", and "1e-9" after "0.5". The largest p is outside the first view.
    for heading, values in [("Mean count", genes["base_mean"]), ("p", genes["p_value"])]:
        for expected in (values.nsmallest(10), values.nlargest(10)):
            page.click(page.mark(f"{box} th button", heading))
            shown = [float(text.replace(",", "")) for text in column(page, box, heading)]
            assert shown == pytest.approx(list(expected), rel=0.05, abs=0.5 * (heading == "Mean count"))
    page.type(f"{box} input", "G1")
    matching = genes[genes["gene"].str.contains("g1")].sort_values("p_value", ascending=False, kind="stable")
    page.click(page.mark(f"{box} button", "Show more"))
    assert column(page, box, "Gene") == list(matching["gene"][:60])
    assert list(csv(page, box)["Gene"]) == list(matching["gene"])
    page.type(f"{box} input", "no such gene")
    assert page.text(f"{box} output").startswith("No rows that match “no such gene”")

    for _ in range(2):
        page.click(page.mark(f"{table('other', 'obc')} th button", "Δ"))
    assert column(page, table("other", "obc"), "Δ")[0] == f"{sets['delta'].max():.3f}"
    page.type(f"{table('other', 'pathways')} input", GENE)
    assert set(csv(page, table("other", "pathways"))["Pathway"]) == {"DOWN", *(f"SET_{n}" for n in range(12))}


def test_a_gene_shows_all_that_the_study_says_of_it(page, found):
    own = found["paired"]
    assert f"It is higher in {CASE} than in {CONTROL}." in look_up(page, GENE)
    series = page.chart("#card")
    assert_levels(points(series)[1], own.comparison.log_cpm[GENE])
    assert list(points(series)[0].round()[own.comparison.labels.index]) == list(own.comparison.labels)
    owners = {tuple(place): own.design.pairs[sample] for sample, place in points(series).iterrows()}
    (joins,) = (line["data"] for line in series if line.get("id") == "pairs")
    assert len(joins) == 3 * 40
    assert all(owners[tuple(one)] == owners[tuple(other)] for one, other in zip(joins[::3], joins[1::3], strict=True))
    assert_levels(points(page.chart("#card", 1))[1], own.validation.cohort.log_cpm[GENE])

    pathways = csv(page, "#card [data-table='pathways']").set_index("Pathway")["Leading gene"]
    edges = own.pathways.set_index("pathway")["leading_edge"][pathways.index]
    assert len(pathways) == 13
    assert list(pathways == "yes") == [GENE in edge.split(";") for edge in edges]
    tests = own.pea[(own.pea["gene"] == GENE) & (own.pea["method"] == "interaction")]
    assert column(page, "#card [data-table='interaction']", "Pathway") == list(tests["pathway"])
    assert len(csv(page, "#card [data-table='obc']")) == own.obc.filter(like="gene_").eq(GENE).any(axis=1).sum()

    page.click(page.mark("#card .everywhere a", "other"))
    assert_levels(points(page.chart("#card"))[1], found["other"].comparison.log_cpm[GENE])


def test_the_search_says_why_there_is_nothing(page, found):
    reads = found.study.counts.loc[found["paired"].comparison.labels.index, "FAINT"].sum()
    assert f"filtered out for having too few reads ({reads} in all 80 samples)" in look_up(page, "faint")
    assert re.search(r"It was not tested\. Only gene sets with from \d+ to", look_up(page, "tiny"))
    card = look_up(page, "g9")
    assert page.text("#card h2") == "g9"
    for words in ("not shown to differ", "in none of the pathways", "Only genes that differ", "It is in no set"):
        assert words in card
    page.go("other/sample/s90")
    assert found["other"].design.dropped["s90"] in page.text("#card")
    page.go("other/sample/s1")
    assert page.text("#card p:last-child") == "It is not a sample of this comparison. It is in paired."
    page.go("other/gene/g%E")
    assert page.text("#card h2") == ""
    page.type("#search", "no such thing")
    assert page.text("#matches").startswith("No gene of the counts")


def test_a_pathways_running_sum_peaks_at_its_score(page, found):
    for row in found["other"].pathways.query("pathway in ['UP', 'DOWN', @PATHWAY]").itertuples():
        page.go(address("other", "pathway", row.pathway))
        leading, others, line = page.chart("#card")
        assert max((y for _, y in line["data"]), key=abs) == pytest.approx(row.es)
        assert {point["tip"].split("\n")[0] for point in leading["data"]} == set(row.leading_edge.split(";"))
        assert len(leading["data"]) + len(others["data"]) == row.size


def test_a_click_on_a_test_shows_its_samples(page, found):
    own, tests = found["other"], found["other"].pea.query("method == 'interaction'").reset_index(drop=True)
    page.type(f"{table('other', 'interaction')} input", "coupled script")
    page.click(f"{table('other', 'interaction')} td.number")
    assert page.text("#card h2") == f"COUPLED × {PATHWAY}"
    level, labels = own.comparison.log_cpm["COUPLED"], own.comparison.labels
    halves, plain = points(page.chart("#card")).loc[labels.index], points(page.chart("#card", 1))
    assert_levels(plain[1], level)
    assert (halves[0].round() == 2 * (level > level.median()) + labels).mean() > 0.95

    assert list(plain[0][labels.index]) == pytest.approx(own.interactions.scores[PATHWAY], abs=1e-6)
    page.go(address("other", "interaction", tests.index[tests["gene"] == "age"][0] + 1))
    assert list(points(page.chart("#card", 1))[1][labels.index]) == list(own.interactions.environment["age"])


def test_the_summary_leads_to_a_coupling_with_its_slopes_and_its_verdict(page, found):
    own = found["paired"]
    hit, labels = own.pea.query("method == 'coupling'").iloc[0], own.comparison.labels
    page.click("#summary a[href='#paired/coupling/1']")
    assert page.text("#card h2") == f"COUPLED × {PATHWAY}"
    series = page.chart("#card")
    slopes = [np.polyfit(*np.transpose(line["data"]), 1)[0] for line in series[2:]]
    assert slopes == pytest.approx([hit["slope_control"], hit["slope_case"]], rel=1e-5)
    for label in (0, 1):
        level, factors = (
            values[labels == label] for values in (own.comparison.log_cpm["COUPLED"], own.interactions.factors)
        )
        rest = sm.OLS(level, factors.assign(one=1)).fit().resid + level.mean()
        assert list(points(series)[1][level.index]) == pytest.approx(list(rest), abs=0.03)
    assert "In the second cohort Direction same" in page.text("#card")


def test_a_set_shows_its_samples_and_rings_the_miscalled(page, found):
    own = found["paired"]
    row, labels = own.obc.index[own.obc["size"] == 3][-1], own.comparison.labels
    page.go(address("paired", "obc", row + 1))
    for number, pair in enumerate([(1, 2), (1, 3), (2, 3)]):
        series = page.chart("#card", number)
        for axis, place in enumerate(pair):
            assert_levels(points(series)[axis], own.comparison.log_cpm[own.obc.at[row, f"gene_{place}"]])
        ringed = [point["tip"].split("\n")[0] for point in series[2]["data"]]
        assert ringed == list(labels.index[(own.classifiers.calls[row] > 0.5) != labels])
        assert len(ringed) == own.obc.loc[row, ["miscalled_controls", "miscalled_cases"]].sum() > 0
    assert list(points(page.chart("#card", 3))[1][labels.index]) == pytest.approx(own.classifiers.calls[row], abs=0.004)


def test_points_name_their_samples_and_take_the_colour_of_any_column(page, found):
    box, own = "[data-comparison='other'] [data-name='data_pca']", found["other"]
    sheet = own.comparison.sheet.loc[own.comparison.labels.index]
    x, y = points(page.chart(box)).sort_values(0).iloc[0]
    sample = points(page.chart(box))[0].idxmin()
    pixel = pixel_of(page, box, x, y)
    page.point_at(*pixel)
    assert page.until(lambda: page.text(".tip")).startswith(f"{sample} ")
    page.point_at(*pixel, click=True)
    assert page.text("#card h2") == sample
    page.click("#close")

    def groups(name):
        page.choose(f"{box} select", name)
        return [sheet[name][[point["name"] for point in own["data"]]] for own in page.chart(box)]

    assert [(set(own), len(own)) for own in groups(COLUMN)] == [
        ({name}, len(own)) for name, own in sheet.groupby(COLUMN)
    ]
    ages = [own.astype(float) for own in groups("age")]
    assert (len(ages), sum(map(len, ages))) == (5, len(sheet))
    assert all(low.max() < high.min() for low, high in pairwise(ages))


def test_a_point_of_the_volcano_opens_its_gene(page, found):
    box, genes = "[data-comparison='other'] [data-name='de_volcano']", found["other"].de
    lower = genes["log2_fold_change"] < 0
    kinds = [~genes["is_de"], genes["is_de"] & lower, genes["is_de"] & ~lower]
    assert [len(own["data"]) for own in page.chart(box)[:3]] == [kind.sum() for kind in kinds]
    best = genes.iloc[0]
    page.point_at(*pixel_of(page, box, best["log2_fold_change"], -np.log10(best["p_value"])), click=True)
    assert page.text("#card h2") == best["gene"]


def test_figures_and_methods_can_be_taken_away(page, folder):
    for name in ("de_volcano", "pathways_enrichment"):
        box = f"[data-comparison='other'] [data-name='{name}']"
        svg = page.download(page.mark(f"{box} button", "SVG"))
        assert CASE in "".join(ET.fromstring(svg).itertext())
        image = Image.open(BytesIO(page.download(page.mark(f"{box} button", "PNG"))))
        assert image.width > 1500
        red, _, blue = np.asarray(image.convert("RGB"), int).T
        assert (blue > red + 80).sum() > 500
    assert svg == (folder / "other/figures/pathways_enrichment.svg").read_bytes()
    methods = page.download("#methods button").decode()
    assert f"In “other”, 40 samples of “{CASE}” were compared with 29 of “other”, and 1 other was dropped" in methods
    assert "Genome Biology" in methods


def test_names_that_look_like_code_stay_text(page, found, folder):
    links = page.run("() => [...new Set([...document.querySelectorAll('a')].map(link => link.getAttribute('href')))]")
    lost = [
        link for link in links if link.count("/") < 2 and not page.run("id => !!document.getElementById(id)", link[1:])
    ]
    assert lost == []
    for place in [*page.run("() => [...document.querySelectorAll('#summary dd a')].map(link => link.hash)")]:
        if place.count("/") == 2:
            page.go(place)
            assert page.text("#card h2")
    for kind, name in [("gene", GENE), ("pathway", PATHWAY), ("sample", SAMPLE)]:
        page.go(address("paired", kind, name))
        assert page.text("#card h2") == name
        assert page.texts("i, u, h1 b, td b, #card b, img:not([src^='data:'])") == []
    assert page.run("() => [document.title, document.scripts.length]") == ["2 comparisons by group · genesynergy", 3]
    assert complete(yaml.safe_load(page.run("() => document.querySelector('#config').textContent"))) == found.config
    assert folder.name not in page.text("main")
    page.click("#close")

    samples = csv(page, table("paired", "samples"))
    assert f"'{SAMPLE}" in set(samples["Sample"])
    assert set(samples[f"'{COLUMN}"]) == {"'-north", "south", "west"}
    assert samples.filter(like="PC1").min(axis=None) < 0


def test_a_phone_cuts_nothing_off(page, folder):
    page.open(folder / "report.html", 390)
    look_up(page, GENE)
    edges = "() => [...document.querySelectorAll('td, th, dd, figure')].map(own => own.getBoundingClientRect().right)"
    assert max(page.run(edges)) <= page.run("() => innerWidth")
    assert page.run("() => document.documentElement.scrollWidth <= innerWidth")
    page.click("#close")
    height = "() => document.querySelector('nav').offsetHeight"
    assert page.run(height) == 0
    page.click("#top > button")
    assert page.run(height) > 0
    page.click("nav a[href='#methods']")
    assert page.run(height) == 0


def test_print_shows_a_filter_and_every_chart(page):
    if not isinstance(page, Chromium):
        pytest.skip("Only Chromium can be told to lay a page out for print")
    page.type(f"{table('other', 'de')} input", "pair_")
    page.run("() => dispatchEvent(new Event('beforeprint'))")
    page.page.emulate_media(media="print")
    assert "Rows 1 to 2 of 2 that match “pair_” (the table has 399)" in page.text(table("other", "de"))
    assert page.run(
        "() => [...document.querySelectorAll('.chart')].every(box => box.querySelector('canvas').offsetHeight > 100)"
    )
    page.page.emulate_media(media="screen")


def test_a_study_that_is_too_large_says_what_is_left_out(page, found, tmp_path, monkeypatch):
    for module, limit, size in [
        (embedded, "VALUES", 12_000),
        (embedded, "CALLS", 500),
        (embedded, "MEMBERS", 50),
        (pea, "TESTS", 40),
    ]:
        monkeypatch.setattr(module, f"MOST_{limit}", size)
    write_report(found, tmp_path)
    page.open(tmp_path / "report.html")
    assert re.search(r"room for only the \d+ best of these \d+ tests", page.text(table("other", "interaction")))
    page.go(address("other", "gene", found["other"].de["gene"].iloc[-1]))
    for words in ("to carry this gene's values", "lowest-ranked pathways, which may hold it", "room for only"):
        assert words in page.text("#card")
    page.go(address("other", "obc", len(found["other"].obc)))
    assert "to carry this set's calls" in page.text("#card")
    assert_levels(
        points(page.chart("#card"))[0], found["other"].comparison.log_cpm[found["other"].obc["gene_1"].iloc[-1]]
    )
    page.go("other/pathway/SET_0")
    assert "to carry this pathway's genes" in page.text("#card")
