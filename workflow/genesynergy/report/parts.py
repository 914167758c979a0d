"""What the page is made of. Text is plain unless `say` or `link` made it, and the templates escape it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple
from urllib.parse import quote

import pandas as pd
from markupsafe import Markup
from matplotlib.figure import Figure

from genesynergy.results import ComparisonResults

Status = Literal["found", "caution", "nothing", "skipped"]
Card = Literal["gene", "pathway", "sample", "test", "set"]
WAYS = ("higher", "lower")


class Finding(NamedTuple):
    """A stage's result.

    The summary has `headline` and `caveat`, which use no jargon and no config key. The stage's own section has
    `headline`, then `trust` on how far it holds, and `advice` on what to try next.
    """

    status: Status
    headline: str
    trust: str = ""
    advice: str = ""
    hits: int | None = None
    caveat: str = ""


class Plot(NamedTuple):
    """`name` is the stem of the figure's file, and starts with its section's key. A check is folded away."""

    name: str
    figure: Figure
    caption: str
    is_check: bool = False


class Column(NamedTuple):
    """`key` names a column of the frame, or several for the kind `genes`. scripts/columns.js has the kinds.

    A column that is not `shown` is left to the row's card and to the CSV file.
    """

    key: str | list[str]
    heading: str
    kind: str = "text"
    shown: bool = True


class Table(NamedTuple):
    """`key` is the table's name within its comparison, and a click on a row `opens` that kind of card.

    `views` are named masks of rows. The first, unless it is empty, is showing until the reader searches or sorts.
    `left_out` says which rows of `file` the frame lacks, if any.
    """

    key: str
    title: str
    caption: str
    frame: pd.DataFrame
    columns: list[Column]
    file: str | None = None
    opens: Card | None = None
    views: Mapping[str, pd.Series] = {}
    left_out: str = ""


@dataclass
class Section:
    """One stage of one comparison. `scope` says which genes the stage took up."""

    key: str
    title: str
    finding: Finding
    introduction: str = ""
    notes: list[str] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    scope: str = ""


def checks(*plots: Plot) -> list[Plot]:
    return [plot._replace(is_check=True) for plot in plots]


def called(is_hit: pd.Series, change: pd.Series) -> pd.Series:
    """One of WAYS for each hit."""
    return (change > 0).map(dict(zip((True, False), WAYS, strict=True))).where(is_hit)


def say(template: str, *parts: object) -> Markup:
    """The template with a part in each {}. The template is trusted, so users' text must be a part."""
    return Markup(template).format(*parts)


def link(results: ComparisonResults, text: str, *place: object) -> Markup:
    """A link to a section such as "de", or to a card such as "gene" and its id."""
    path = "/".join(quote(str(part), safe="") for part in (results.comparison.name, *place))
    return say('<a href="#{}">{}</a>', path, text)


def directions(results: ComparisonResults, card: Card, hits: pd.DataFrame, most: int) -> Markup:
    """Such as "5 higher in tumour, led by A and B; 1 lower (C)". `hits` has `card`'s id, a `label`, and `called`."""
    parts: list[Markup] = []
    for way in WAYS:
        if len(own := hits[hits["called"] == way]):
            links = (link(results, label, card, name) for name, label in own[[card, "label"]][:most].to_numpy())
            where = "" if parts else f" in {results.design.classes[1]}"
            template = "{:,} {}{}, led by {}" if len(own) > most else "{:,} {}{} ({})"
            template = "{3}, {1}{2}" if len(hits) == 1 else template
            parts.append(say(template, len(own), way, where, Markup(" and ").join(links)))
    return Markup("; ").join(parts)
