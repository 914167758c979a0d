from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import false_discovery_control

from genesynergy import pea
from genesynergy.config import defaults
from genesynergy.errors import InputError
from genesynergy.inputs import choices
from genesynergy.pea import stage, table
from genesynergy.pea.stage import PeaPlan
from genesynergy.shards import Shard


@pytest.fixture
def plan(study):
    design = pd.DataFrame({"label": study.y}).join(study.covariates)
    pathways = {"whole": list(study.pathway), "part": ["m0", "m1", "idle"]}
    settings = defaults("pea", methods=["published", "interaction"])
    return PeaPlan(design, design[[]], pathways, list(study.genes), settings, {"whole": "A", "part": "B"})


def results(plan, study, shards=1):
    log_cpm, config = study.genes.join(study.pathway), {"pea": {"resamples": 500, "early_stop": True}, "seed": 0}
    plan.nulls = {unit: plan.regression(unit, log_cpm).published_null() for unit in plan.units("published")}
    tests = pd.concat(stage.run(plan, log_cpm, config, Shard(number, shards)) for number in range(shards))
    return stage.gather(plan, tests, pd.Series({"up": "UP", "m3": "M3"}), log_cpm).table


def coded(sheet):
    return choices.environment(sheet.astype("string"), {"inputs": {}, "pea": {"environment": list(sheet)}})


def test_the_table_is_the_same_for_any_number_of_shards(plan, study):
    pd.testing.assert_frame_equal(results(plan, study, 11), results(plan, study), check_exact=True)


def test_the_table_has_each_external_gene_best_first_with_both_fdrs(plan, study):
    tests = results(plan, study)
    assert list(tests["method"]) == ["published"] * 9 + ["interaction"] * 9
    assert "idle" not in set(tests.query("pathway == 'part'")["gene"])
    for column, family in (("fdr", "method"), ("fdr_pathway", ["method", "pathway"])):
        for _, own in tests.groupby(family):
            assert own["p_value"].is_monotonic_increasing
            np.testing.assert_allclose(own[column], false_discovery_control(own["p_value"]))
    whole = tests.query("method == 'interaction' and pathway == 'whole'").set_index("gene")
    assert whole["p_value"].to_dict() == pea.scan(**vars(study), resamples=500)["p_value"].to_dict()
    assert whole.loc["single", "drivers"].startswith("M3 (-")
    assert list(whole.loc["up", ["symbol", "name"]]) == ["UP", "A"]


def test_cpm_changes_only_the_published_test(plan, study):
    logged, raw = (
        results(plan, study),
        results(replace(plan, settings=plan.settings | {"published_scale": "cpm"}), study),
    )
    pd.testing.assert_frame_equal(raw[9:], logged[9:])
    direct = pea.scan(study.y, 2**study.genes, 2**study.pathway, study.covariates, "published", resamples=500)
    own = raw[:9].query("pathway == 'whole'").set_index("gene")
    np.testing.assert_allclose(own.loc[direct.index, "statistic"], direct["statistic"])


def test_an_environment_column_may_be_a_covariate_or_lack_values(plan, study):
    smoking = pd.Categorical(np.where(study.genes["up"] > 4, "yes", "no"))
    environment, notes = coded(pd.DataFrame({"smoking": smoking, "age": study.covariates["age"]}))
    environment.loc[:4, "smoking"] = np.nan
    plan = replace(plan, environment=environment, external=[])
    tests = results(plan, study).query("method == 'interaction' and pathway == 'whole'")
    assert tests[["symbol", "kind", "status"]].values.tolist() == [[name, "environment", "ok"] for name in environment]
    assert tests["fdr"].iloc[0] < 0.01
    assert tests["direction"].iloc[0] == "positive"
    assert notes == ["In the tests of 'smoking', 'no' is low and 'yes' is high."]
    assert plan.gaps() == ["5 samples have no 'smoking', and are left out of its tests."]


def test_an_environment_column_with_three_groups_is_refused():
    with pytest.raises(InputError, match="'diet', which is neither numbers nor two groups"):
        coded(pd.DataFrame({"diet": ["a", "b", "c"]}, dtype="category"))


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"pathways": {}}, "No pathway was selected"),
        ({"external": ["m0"]}, "No DE gene lies outside"),
        ({"design": pd.DataFrame({"label": [0] * 6 + [1] * 194})}, "there are 194 and 6"),
        ({"settings": defaults("pea", methods=[])}, "`pea.methods` is empty"),
    ],
)
def test_with_nothing_to_do_the_table_is_empty_and_there_is_a_reason(plan, study, changes, reason):
    plan = replace(plan, **changes)
    tests = results(plan, study, 2)
    assert reason in plan.skipped
    assert (list(tests), len(tests), table.notes(tests)) == (table.COLUMNS, 0, [])


def test_untested_genes_come_last_are_not_counted_and_get_a_note(plan, study):
    study.genes["other"] = 0.0
    tests = results(plan, study)
    assert list(tests["status"][-2:]) == ["constant"] * 2
    assert tests.query("method == 'interaction'")["fdr"].count() == 7
    assert "No p-value for 2 of the `interaction` tests: the gene does not vary." in table.notes(tests)


def test_nearly_separated_classes_get_a_note(plan, study):
    assert not any("in doubt" in note for note in table.notes(results(plan, study)))
    study.pathway["m0"] += 2.6 * study.y
    assert any("in doubt" in note for note in table.notes(results(plan, study)))
