"""The discovery's classifiers in a second cohort, through `analyse`."""

import numpy as np
import pandas as pd
import pytest

from genesynergy.validation.genes import ABSENT
from tests.validation.conftest import GENES, cohort

# The fourth gene is noise, and the first three together nearly separate the classes.
CHANGES = [0.8, -0.8, 0.8]
SEARCH = {"obc": {"genes": GENES[:4], "sizes": [1, 2], "folds": 10, "shuffles": 0}}


def by_set(table):
    return table.set_axis(table.filter(regex=r"^gene_\d").apply(lambda row: " ".join(sorted(row.dropna())), axis=1))


def test_each_set_gets_the_verdict_that_its_truth_deserves(validate):
    counts, samples = cohort(2, [0.8, 0.2, 0.8], per_class=60)
    found = validate(counts.drop("g002"), samples, cohort(1, CHANGES, 30), config=SEARCH)
    table = by_set(found.validation.obc)
    assert list(table.index) == list(by_set(found.obc).index)
    verdicts = {"g000": "held", "g000 g003": "held", "g001": "refuted", "g000 g002": "not measured"}
    assert table["verdict"][list(verdicts)].to_dict() == verdicts
    assert set(table["reason"].dropna()) == {ABSENT}
    assert table["subset_error"]["g000 g001"] == table["error"]["g000"] < table["error"]["g000 g001"]
    assert table["outside"]["g000"] < 0.1

    labels = found.validation.cohort.comparison.labels
    calls = pd.DataFrame(found.validation.calls, table.index, labels.index)
    assert (calls.loc["g000", labels == 1] > 0.5).mean() == table["sensitivity"]["g000"]
    assert calls.isna().all(axis=1).equals(table["error"].isna())


def test_a_gene_on_another_scale_spoils_the_error_but_not_the_auc(validate):
    counts, samples = cohort(2, CHANGES, per_class=30)
    counts.iloc[[0, 2]] *= np.array([[2], [16]])
    table = by_set(validate(counts, samples, cohort(1, CHANGES, 30), config=SEARCH).validation.obc)
    assert table["error"]["g000"] > 0.4
    assert (table["auc"][["g000", "g002"]] > 0.75).all()
    assert table["outside"]["g002"] == 1


@pytest.mark.parametrize(("keys", "adjusted"), [({}, True), ({"covariates": []}, False)])
def test_a_covariate_that_both_cohorts_name_is_allowed_for(validate, keys, adjusted):
    both = cohort(1, CHANGES, 30), cohort(2, CHANGES, 30)
    for counts, samples in both:
        counts.loc["g000"] *= np.where(samples["sex"] == "F", 8, 1)
    found = validate(*both[1], both[0], {"covariates": ["sex"]}, SEARCH, **keys).validation
    assert (by_set(found.obc)["error"]["g000"] < 0.25) == adjusted
    assert ("lacks 'sex'" in "".join(found.notes)) != adjusted
