"""The manual's examples work as written, and its links lead somewhere."""

import re

import pytest
import yaml

from genesynergy import HOME
from genesynergy.config import complete

PAGES = [HOME / "README.md", *sorted(HOME.glob("[cr]*/README.md")), *sorted(HOME.glob("docs/**/*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


def test_configs_are_valid():
    study = {"counts": "c", "samples": "s", "comparisons": {"a": {"column": "group", "case": 1, "control": 0}}}
    configs = [complete(study | yaml.safe_load(block)) for page in PAGES for block in blocks(page, "yaml")]
    assert len(configs) > 5


@pytest.mark.parametrize(("name", "column"), [("pea.md", "p_value"), ("obc.md", "probability"), ("python.md", "fdr")])
def test_python_examples_run(name, column, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec("\n".join(blocks(HOME / "docs" / name, "python")), {})
    assert column in capsys.readouterr().out


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(HOME)))
def test_links_lead_to_files_and_headings(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]
