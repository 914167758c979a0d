"""Reading a second cohort, and what it says of the DE genes, through `analyse`."""

import numpy as np
import pandas as pd
import pytest
from anndata import AnnData

import genesynergy
from genesynergy.errors import InputError
from genesynergy.expression import stage as de
from genesynergy.validation.genes import ABSENT
from tests.validation.conftest import DE_ONLY, GENES, GROUPS, cohort

SAME = [2, -2, 2, 2, 2, 2]


def test_each_gene_gets_the_verdict_that_its_truth_deserves(validate):
    counts, samples = cohort(2, [2, -2, 0.6, -1, 2, 2], per_class=20)
    counts.loc["g005"] = np.where(np.arange(40) < 2, 40, 0)
    counts = counts.drop("g004")
    validation = validate(counts, samples).validation
    table = validation.de.set_index("gene").loc[GENES[:6]]
    assert table["verdict"].tolist() == ["held", "held", "weaker", "refuted", "not measured", "undecided"]
    assert table["same_direction"].tolist()[:4] == [True, True, True, False]
    assert table["reason"].dropna().to_dict() == {"g004": ABSENT}
    assert validation.summary.loc["de", ["held", "weaker", "not measured"]].tolist() == [2, 1, 1]

    alone = genesynergy.analyse(counts, samples=samples, comparisons={"c": GROUPS}, **DE_ONLY)["c"].de.set_index("gene")
    np.testing.assert_allclose(table["log2_fold_change"][:4], alone["log2_fold_change"][GENES[:4]], rtol=0.01)
    assert table["p_value"]["g003"] > 0.99


def test_the_second_cohort_may_name_everything_differently(validate, tmp_path):
    first = cohort(1, SAME)
    counts, samples = cohort(2, SAME)
    comparison = {"covariates": ["sex"], "where": {"sex": ["F", "M"]}}
    expected = validate(AnnData(counts.T, obs=samples), None, first, comparison).validation.de
    other = samples.rename(columns={"group": "state", "sex": "gender"}).replace({"ill": "D", "well": "H"})
    other = other.assign(site="liver").reset_index(names="library")
    other = pd.concat([other, other.assign(site="gut", library=other["library"] + "x")])
    other.insert(0, "row", range(len(other)))
    other.to_csv(tmp_path / "sheet.csv", index=False)
    for sample, column in counts.items():
        column.to_csv(tmp_path / f"{sample}.txt", sep="\t", header=False)
    keys = {"column": "state", "case": "D", "control": "H", "where": {"site": "liver"}, "covariates": ["gender"]}
    config = {"de": {"covariates": ["sex"]}, "inputs": {"categorical": ["sex"]}}
    files = tmp_path / "{sample}.txt", tmp_path / "sheet.csv"
    found = validate(*files, first, comparison, config, inputs={"sample_column": "library"}, **keys)
    pd.testing.assert_frame_equal(found.validation.de, expected)


def test_a_change_that_follows_a_covariate_does_not_hold(validate):
    counts, samples = cohort(2, [])
    samples["sex"] = np.where((samples["group"] == "ill") ^ (np.arange(30) < 6), "F", "M")
    counts.iloc[0] *= np.where(samples["sex"] == "F", 4, 1)
    verdicts = [
        validate(counts, samples, comparison={"covariates": ["sex"]}, **keys).validation.de.set_index("gene")["verdict"]
        for keys in ({}, {"covariates": []})
    ]
    assert [each["g000"] for each in verdicts] == ["refuted", "held"]


def test_rows_of_one_subject_count_once(validate):
    counts, samples = cohort(2, SAME, per_class=8)
    half = pd.DataFrame(np.random.default_rng(0).binomial(counts, 0.5), counts.index, counts.columns)
    lanes = pd.concat([half.add_suffix("a"), (counts - half).add_suffix("b")], axis=1)
    sheet = pd.concat([samples, samples]).reset_index(names="donor").set_index(lanes.columns)
    summed, whole = validate(lanes, sheet, subject="donor").validation, validate(counts, samples).validation
    pd.testing.assert_frame_equal(summed.cohort.counts, whole.cohort.counts, check_dtype=False)
    pd.testing.assert_frame_equal(summed.de, whole.de)


def with_first(counts, samples, share):
    """The cohort with a share of the reads of one of the discovery's samples, under another name."""
    copy = np.random.default_rng(0).binomial(cohort(1, SAME)[0]["s1_00"], share)
    return counts.assign(s2_00=copy), samples


@pytest.mark.parametrize(
    ("spoil", "keys", "message"),
    [
        (lambda counts, samples: (np.log1p(counts), samples), {}, "log values"),
        (lambda counts, samples: ("absent.tsv", samples), {}, "absent.tsv"),
        (lambda counts, samples: (counts.add_prefix("x", axis=0), samples), {}, "only 0 of the discovery's 200"),
        (lambda counts, samples: (counts, samples.drop(columns="sex")), {}, "(?s)no column 'sex'.*takes.*`covariates`"),
        (lambda counts, samples: (counts.assign(s2_03=counts["s2_03"][:20]).fillna(0), samples), {}, "'s2_03' is 0"),
        (lambda counts, samples: (counts, samples), {"case": "il"}, "Did you mean 'ill'"),
        (lambda counts, samples: cohort(1, SAME), {}, "30 of its samples are samples of the discovery"),
        (lambda counts, samples: with_first(counts, samples, 1), {"subject": "sample"}, "'s2_00 = s1_00'"),
        (lambda counts, samples: with_first(counts, samples, 0.3), {}, "1 of its samples .*'s2_00 = s1_00'"),
    ],
)
def test_a_faulty_cohort_is_named_and_refused_before_any_test(validate, monkeypatch, spoil, keys, message):
    monkeypatch.delattr(de, "run")
    with pytest.raises(InputError, match=message) as error:
        validate(*spoil(*cohort(2, SAME)), None, {"covariates": ["sex"]}, {"inputs": {"check_scale": False}}, **keys)
    assert str(error.value).startswith("The validation cohort of 'c'")


def test_a_misspelt_key_is_named(validate):
    with pytest.raises(InputError, match=r"validation\.inputs' has the unknown key .* mean 'sample_column'"):
        validate("counts.tsv", "samples.tsv", inputs={"sample_colum": "id"})


def test_one_sheet_may_hold_both_cohorts_if_no_subject_is_in_both(validate):
    parts = cohort(1, SAME), cohort(2, SAME)
    counts, sheet = pd.concat([each[0] for each in parts], axis=1), pd.concat([each[1] for each in parts])
    sheet = sheet.assign(year=[2020] * 30 + [2021] * 30, donor=[f"d{number}" for number in range(60)])
    arguments = counts, sheet, (counts, sheet), {"where": {"year": 2020}, "subject": "donor"}
    found = validate(*arguments, where={"year": 2021}).validation
    assert (list(found.cohort.counts.index), found.cohort.doubts) == (list(parts[1][0]), [])
    sheet.loc["s2_03", "donor"] = "d0"
    with pytest.raises(InputError, match="the subjects 'd0' are in the discovery too"):
        validate(*arguments, where={"year": 2021})
    [doubt] = validate(counts, sheet.copy(), *arguments[2:], where={"year": 2021}).validation.cohort.doubts
    assert "the names 'd0'" in doubt


def test_a_sample_that_another_pipeline_counted_is_doubted(validate):
    counts, samples = with_first(*cohort(2, SAME), 1)
    biased = counts.mul(np.random.default_rng(0).lognormal(0, 0.5, len(counts)), axis=0).round().astype(int)
    [doubt] = validate(biased, samples).validation.cohort.doubts
    assert "subject: 's2_00 = s1_00'." in doubt
