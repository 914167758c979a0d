"""Draws the figures that are files. A job for each comparison does that, as it is most of the report's work."""

from pathlib import Path
from typing import NamedTuple

from markupsafe import escape

from genesynergy.report import across, data, de, drawing, obc, pathways, pea
from genesynergy.report.parts import Plot
from genesynergy.results import ComparisonResults, Results
from genesynergy.store.atomic import replacing


class Picture(NamedTuple):
    """What the page needs of a saved `Plot`. Its `caption` is HTML, and its size is in inches."""

    name: str
    title: str
    caption: str
    is_check: bool
    width: float
    height: float

    @property
    def section(self) -> str:
        return self.name.partition("_")[0]


def of_comparison(results: ComparisonResults, folder: Path, simulated: bool) -> list[Picture]:
    with drawing.style():
        plots = [plot for stage in (de, pathways, pea, obc, data) for plot in stage.plots(results)]
        return _save(plots, folder, simulated)


def of_study(results: Results, folder: Path) -> list[Picture]:
    with drawing.style():
        return _save(across.plots(results), folder, results.simulated)


def _save(plots: list[Plot], folder: Path, simulated: bool) -> list[Picture]:
    with replacing(folder) as unfinished:
        unfinished.mkdir()
        for plot in plots:
            (unfinished / f"{plot.name}.svg").write_bytes(drawing.render(plot.figure, simulated))
    return [
        Picture(name, str(figure.get_label()), str(escape(caption)), is_check, *figure.get_size_inches().tolist())
        for name, figure, caption, is_check in plots
    ]
