"""Numbers and lists as a reader wants them."""

from collections.abc import Iterable

import pandas as pd

from genesynergy.results import ComparisonResults

# The FDR below which the page calls an interaction or a set of genes a finding.
FDR = 0.05


def count(number: int, noun: str, plural: str | None = None) -> str:
    """Such as "1 gene" and "2,500 genes"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def series(names: Iterable[str], most: int = 5) -> str:
    """Such as "A, B and C", or "A, B and 4 more"."""
    parts = list(names)
    if len(parts) > most:
        parts[most:] = [f"{len(parts) - most:,} more"]
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def probability(value: float) -> str:
    """A p-value or an FDR. One that underflowed is not shown as 0."""
    if value < 1e-300:
        return "< 1e-300"
    return f"{value:.1e}" if value < 0.001 else f"{value:#.2g}"


def percent(share: float) -> str:
    return "under 1%" if share < 0.01 else f"{share:.0%}"


def interval(row: pd.Series) -> str:
    """A row's error, such as "12% (90% interval 8 to 17%)"."""
    return f"{percent(row['error'])} (90% interval {100 * row['error_low']:.0f} to {row['error_high']:.0%})"


def shorten(name: str, length: int) -> str:
    """A name that fits a figure. SVG cannot hold control characters."""
    name = "".join(character if character.isprintable() else " " for character in name)
    return name if len(name) <= length else f"{name[: length - 1]}…"


def unadjusted(results: ComparisonResults, stage: str) -> list[str]:
    """The columns of the sheet that differ between the groups, and that a stage leaves out."""
    used = results.covariates(stage)
    return [name for name in results.comparison.check.confounders if name not in used]


def adjustment(results: ComparisonResults, stage: str) -> str:
    """Sentences on what a stage allowed for, and on what it should have."""
    used = results.covariates(stage)
    said = [f"Allows for {series(used, 10)}."] if used else []
    if ignored := unadjusted(results, stage):
        said.append(f"The groups also differ in {series(ignored)}, which this step does not allow for.")
    return " ".join(said)


def neglect(results: ComparisonResults, stage: str) -> str:
    """The last of those, as short as the summary needs it."""
    ignored = unadjusted(results, stage)
    what = "the groups' other differences" if ignored[1:] else f"“{series(ignored)}”"
    return f"Not adjusted for {what}." if ignored else ""


def sentences(*parts: str) -> str:
    return " ".join(filter(None, parts))
