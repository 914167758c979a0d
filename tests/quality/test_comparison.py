"""The check as the stages and the report get it."""

import numpy as np
import pandas as pd
import pytest

from genesynergy.comparison import Comparison, compare
from genesynergy.config import complete
from genesynergy.expression import stage as de
from genesynergy.inputs.study import read_study
from genesynergy.report import data, words
from genesynergy.results import ComparisonResults
from genesynergy.settings import comparison_settings
from genesynergy.store.files import load, save


def compared(study, factors=0, **keys):
    """Results that hold only the comparison."""
    comparisons = {"main": {"column": "group", "case": "ill", "control": "well"} | keys}
    config = complete(
        {"counts": "c", "samples": "s", "comparisons": comparisons, "quality": {"hidden_factors": factors}}
    )
    sheet = study.sheet.assign(Group=np.where(study.labels, "ill", "well"))
    comparison = compare(read_study(study.counts(), sheet, config["inputs"]), comparison_settings(config, "main"))
    return ComparisonResults(config, comparison, None, None, None, None)


@pytest.fixture
def troubled(made):
    study = made()
    study.shift(np.resize([-1, 0.5, 1, -0.5], 24))
    study.logs.loc["s20"] -= np.log(10)
    study.sheet["study"] = np.where(study.labels, "GSE2", "GSE1")
    study.sheet["rin"] = (6 + 2 * study.labels + study.rng.uniform(size=24)).round(1).mask(study.labels.index == "s01")
    return study


def test_a_clean_study_is_called_that(made):
    finding = data.section(compared(made())).finding
    assert (finding.status, finding.trust, finding.advice) == ("found", "", "")
    assert finding.headline.endswith("The check of the samples found nothing amiss.")


def test_the_summary_names_each_concern_and_nothing_is_dropped(troubled):
    results = compared(troubled)
    found = data.section(results)
    assert found.finding.status == "caution"
    for words_expected in ("sample 's20'", "column 'study' tells", "column 'rin' differs", "A hidden factor"):
        assert words_expected in found.finding.trust
    assert "Set `quality.hidden_factors` to 1" in found.finding.advice
    assert [plot.name for plot in data.plots(results)[2:]] == ["data_covariate-1", "data_covariate-2", "data_factors"]
    assert words.unadjusted(results, "de") == ["study", "rin"]
    samples = results.samples
    assert list(samples)[5:] == ["flags", "distance", "inferred_sex", "hidden_factor_1"]
    assert list(samples["flags"]) == [""] * 20 + ["shallow"] + [""] * 3


def test_the_check_survives_being_stored(troubled, tmp_path):
    comparison = compared(troubled).comparison
    save(comparison, tmp_path / "saved")
    loaded = load(Comparison, tmp_path / "saved")
    assert loaded.check.concerns == comparison.check.concerns
    pd.testing.assert_frame_equal(loaded.samples, comparison.samples)


def test_pairs_and_what_they_imply_are_no_concern(made):
    study = made(30)
    study.sheet["patient"] = [f"p{i % 30}" if i % 30 < 8 else f"q{i}" for i in range(60)]
    study.sheet["paired"] = study.sheet["patient"].str[0]
    kept = study.labels.index[(study.sheet["paired"] == "p") | (study.labels == 1)]
    study.logs, study.labels, study.sheet = study.logs.loc[kept], study.labels[kept], study.sheet.loc[kept]
    assert list(compared(study).comparison.check.confounders) == ["paired"]
    assert compared(study, subject="patient").comparison.check.concerns == []


def test_hidden_factors_reach_de_and_not_the_stages_that_predict_the_class(made):
    study = made(effect=0.5, genes=200)
    study.shift(np.resize([-1, 1], 24), sd=1)
    without, adjusted = compared(study), compared(study, factors=1)
    assert [adjusted.covariates(stage) for stage in ("de", "pathways", "pea", "obc")] == [["hidden_factor_1"]] * 2 + [
        []
    ] * 2
    before, after = (de.run(each.comparison, each.config).table["is_de"].sum() for each in (without, adjusted))
    assert after > 1.5 * before
