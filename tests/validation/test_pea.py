"""PEA's hits in a second cohort, through `analyse`."""

import numpy as np
import pytest

from genesynergy.errors import InputError
from genesynergy.validation.genes import ABSENT
from tests.validation.conftest import GENES, cohort

MEMBERS = GENES[-15:]


def coupled(seed, slopes):
    """A cohort in whose cases the first genes follow the pathway, with these slopes."""
    counts, samples = cohort(seed, [], per_class=50)
    score = np.random.default_rng(seed + 10).normal(0, 0.5, len(samples))
    factors = np.zeros(counts.shape)
    factors[: len(slopes)], factors[-len(MEMBERS) :] = np.outer(slopes, score * (samples["group"] == "ill")), score
    samples["smoker"] = np.where((score > 0) == (samples["group"] == "ill"), "yes", "no")
    return (counts * 2**factors).round().astype(int), samples


@pytest.fixture
def config(tmp_path):
    (tmp_path / "sets.gmt").write_text("\t".join(["P", "A pathway", *MEMBERS]))
    pea = {"methods": ["coupling"], "genes": GENES[:6], "environment": ["smoker"], "resamples": 1000}
    return {"gene_sets": [tmp_path / "sets.gmt"], "pea": pea}


def test_only_the_hits_are_retested_and_each_gets_the_verdict_that_its_truth_deserves(validate, config):
    counts, samples = coupled(2, [2, -2, -2, 0, 2, 2])
    found = validate(counts.drop("g004"), samples, coupled(1, [2, -2, 2, 2, 2]), config=config)
    table = found.validation.pea.set_index("gene")
    assert list(table.index) == list(found.pea.query("fdr < 0.05")["gene"])
    verdicts = ["held", "held", "refuted", "refuted", "not measured", "held"]
    assert table["verdict"].to_dict() == dict(zip([*GENES[:5], "smoker"], verdicts, strict=True))
    assert table["same_direction"][GENES[:3]].tolist() == [True, True, False]
    assert table["reason"].dropna().to_dict() == {"g004": ABSENT}


def test_an_exposure_whose_groups_have_other_names_is_refused(validate, config):
    counts, samples = coupled(2, [])
    with pytest.raises(InputError, match=r"'no' is low .* 'ever' is low"):
        validate(counts, samples.replace({"yes": "ever", "no": "never"}), coupled(1, []), config=config)
