import pytest

from genesynergy.config import complete
from genesynergy.runner import sharding

STUDY = {"counts": "c", "samples": "s", "comparisons": {"a": {"column": "group", "case": 1, "control": 0}}}


@pytest.mark.parametrize(
    ("settings", "most", "expected"),
    [
        ({"gene_sets": ["go_bp"]}, 3, (3, 3, 3, 3, 3)),
        ({"gene_sets": ["go_bp"], "obc": {"folds": 7}}, 2000, (2000, 21, 20, 100, 7)),
        ({"obc": {"genes": "list.txt", "sampler": "nuts", "shuffles": 0, "folds": 0}}, 2000, (1, 2000, 2000, 0, 1)),
        ({"obc": {"candidates": 1}}, 8, (1, 1, 8, 8, 8)),
        ({"obc": {"candidates": 5000, "sample": 10_000}}, 8, (1, 4, 8, 8, 8)),
    ],
)
def test_no_step_gets_more_jobs_than_it_has_work_for(settings, most, expected):
    assert sharding.by_step(complete(STUDY | settings), most) == expected


@pytest.mark.parametrize(("cores", "comparisons", "expected"), [(2, 1, 2), (2, 10, 1), (64, 2, 16), (16, 10, 4)])
def test_many_comparisons_get_fewer_shards_each(cores, comparisons, expected):
    assert sharding.default(cores, comparisons) == expected
