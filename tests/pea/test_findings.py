"""From counts to findings, and on to a second cohort."""

import numpy as np
import pandas as pd
import pytest

from genesynergy.comparison import compare
from genesynergy.config import complete
from genesynergy.inputs.study import read_study
from genesynergy.pea import stage
from genesynergy.pea.retest import retest
from genesynergy.settings import comparison_settings

MEMBERS, OTHERS = [f"M{number}" for number in range(20)], [f"G{number}" for number in range(180, 200)]
OWN = {"column": "group", "case": "ill", "control": "well"}
CONFIG = complete({"counts": "-", "samples": "-", "comparisons": {"ill": OWN}, "pea": {"genes": "all"}})


def cohort(seed, sign=1, without=()):
    """A factor moves all genes, the SHARED ones in cases only. The TWINs are coupled to MEMBERS, and LONE to OTHERS."""
    random, y = np.random.default_rng(seed), np.arange(160)[:, None] % 2
    factor, activity, second, twins = random.normal(size=(4, 160, 1))
    names = [*MEMBERS, "TWIN_1", "TWIN_2", "LONE", *(f"SHARED{n}" for n in range(20)), *(f"G{n}" for n in range(600))]
    values = pd.DataFrame(random.normal(size=(160, len(names))), [f"s{number}" for number in range(160)], names)
    values[MEMBERS] += activity
    values[["TWIN_1", "TWIN_2"]] += 2 * twins + sign * 3 * y * activity
    values[OTHERS] += second
    values[["LONE"]] += (0.8 - 1.6 * y) * second
    loadings = np.random.default_rng(0).choice([-1.5, 1.5], len(names))
    values += factor * loadings * np.where(values.columns.str.startswith("SHARED"), y, 1)
    counts = pd.DataFrame(random.poisson(500 * np.exp(0.15 * values)), values.index, names).drop(columns=list(without))
    sheet = pd.DataFrame({"group": np.where(y[:, 0], "ill", "well")}, values.index)
    return compare(read_study(counts, sheet, CONFIG["inputs"]), comparison_settings(CONFIG, "ill"))


@pytest.fixture(scope="module")
def found():
    first = cohort(0)
    sets = {
        "real": MEMBERS,
        "most of it": MEMBERS[:15],
        "other": OTHERS,
        "random": [f"G{number}" for number in range(20)],
    }
    selected = pd.DataFrame([(name, name, gene) for name in sets for gene in sets[name]])
    plan = stage.plan(first, selected.set_axis(["pathway", "name", "gene"], axis=1), pd.DataFrame(), CONFIG)
    return stage.gather(plan, stage.run(plan, first.log_cpm, CONFIG), first.genes["symbol"], first.log_cpm)


@pytest.fixture
def hits(found):
    return found.table.query("p_value < 1e-5 and pathway != 'most of it' and gene != 'TWIN_2'")


def test_only_the_pathways_own_partners_are_hits_and_those_alike_are_one_finding(found):
    strong = found.table.query("p_value < 1e-5")
    assert set(strong["gene"]) == {"TWIN_1", "TWIN_2", "LONE"}
    assert set(strong["pathway"]) == {"real", "most of it", "other"}
    assert sorted(strong.groupby("finding")["gene"].agg(set), key=len) == [{"LONE"}, {"TWIN_1", "TWIN_2"}]
    assert found.table["finding"].notna().equals(found.table["fdr"] < 0.05)


def test_the_result_says_how_much_of_each_score_is_its_own(found):
    assert found.factors.shape == (160, 1)
    assert found.pathways["own_share"].idxmin() == "random"
    assert found.pathways["own_share"].max() < 0.4
    np.testing.assert_allclose(found.table["own_share"], found.table["pathway"].map(found.pathways["own_share"]))
    assert found.scores.corrwith(found.factors["factor_1"]).abs().max() < 0.1
    assert found.evidence["enough"].to_dict() == {"interaction": True, "coupling": True}


def test_the_discovery_retests_to_its_own_figures(found, hits):
    hits = hits.query("method == 'coupling'")
    again = retest(found, hits, cohort(0), CONFIG)
    columns = ["slope_control", "slope_case"]
    np.testing.assert_allclose(again[columns], hits[columns], atol=0.005)
    np.testing.assert_allclose(again["z_score"], hits["z_score"], rtol=0.15)


def test_a_second_cohort_confirms_what_holds_and_not_what_turns_round(found, hits):
    again = retest(found, hits, cohort(1, sign=-1, without=MEMBERS[:3] + OTHERS[:3]), CONFIG)
    holds = hits["gene"] == "LONE"
    assert set(hits["method"]) == {"interaction", "coupling"}
    assert list(again["same_direction"]) == list(holds)
    assert again["p_value"][holds].max() < 0.001
    assert again["p_value"][~holds].min() > 0.99
    assert again["members_found"].between(0.7, 0.95).all()


@pytest.mark.parametrize(("without", "status"), [(["LONE"], "missing_gene"), (OTHERS[:14], "missing_members")])
def test_what_the_second_cohort_lacks_has_a_status(found, hits, without, status):
    again = retest(found, hits, cohort(1, without=without), CONFIG)[hits["gene"] == "LONE"]
    assert set(again["status"]) == {status}
    assert again[["p_value", "same_direction"]].isna().all(axis=None)
    assert retest(found, hits[:0], cohort(1), CONFIG).empty
