"""A second cohort through `snakemake`."""

from hashlib import sha256

import yaml

from genesynergy import analyse
from genesynergy.simulate.example import example as simulated
from genesynergy.simulate.reads import save
from tests.workflow.conftest import common, compiled, small, small_original  # noqa: F401
from tests.workflow.study import COMPARISON, SMALL, tables_in


def test_a_second_cohort_changes_no_finding_and_reruns_only_what_reads_it(small, tmp_path, monkeypatch):  # noqa: F811
    def configure(**keys):
        second = {"counts": "other/counts.tsv", "samples": "other/samples.tsv", **keys}
        small.configure(comparisons={COMPARISON: SMALL["comparisons"][COMPARISON] | {"validation": second}})

    def written(folder):
        return {path.name: path.read_text() for path in (folder / COMPARISON / "validation").iterdir()}

    before, own = small.tables(), {"validation_cohort", "checked", "validation", "report"}
    texts = simulated(per_class=14, n_genes=150, seed=1)
    save({name: text.replace("S00", "T00") for name, text in texts.items()}, small.folder / "other")
    configure()
    assert small.due() == own
    small.run()
    monkeypatch.chdir(small.folder)
    results = analyse(**yaml.safe_load((small.folder / "config/config.yaml").read_text()))
    results.write(tmp_path / "python")
    assert small.tables() == before == tables_in(tmp_path / "python" / COMPARISON)
    assert written(small.results) == written(tmp_path / "python")
    assert len(small.table("validation/de.tsv")) == small.table("de.tsv")["is_de"].sum() > 0

    sheet = small.folder / "other/samples.tsv"
    assert sha256(sheet.read_bytes()).hexdigest() in (small.results / "report.html").read_text()
    sheet.write_text(sheet.read_text().replace("disease", "ill"))
    assert small.due() == own
    (small.results / COMPARISON / "de.tsv").unlink()
    assert small.due(f"results/{COMPARISON}/de.tsv") == {"validation_cohort", "checked", "de"}
