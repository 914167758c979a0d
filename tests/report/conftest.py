"""Tests of the words change the finished example's results in memory. Those in a browser have a study of their own."""

import pytest

from tests.report import browsers
from tests.report.folders import Editable
from tests.report.study import analysed
from tests.workflow.conftest import common, compiled, example  # noqa: F401


@pytest.fixture
def results(example, tmp_path):  # noqa: F811
    return Editable(example, tmp_path / "results")


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("a study")


@pytest.fixture(scope="session")
def found(folder):
    results = analysed(folder)
    results.write(folder)
    return results


@pytest.fixture(scope="module", params=browsers.BROWSERS)
def browser(request, tmp_path_factory):
    with browsers.launch(request.param, tmp_path_factory.mktemp("browser")) as launched:
        yield launched


@pytest.fixture
def page(browser, found, folder):
    """The study's page. It must make no request, and meet no error."""
    browser.open(folder / "report.html")
    yield browser
    assert browser.trouble() == []
