"""Gene sets in GMT and GMX format: a line or a column for each set, holding its id, a description and its genes."""

import csv
import io
import re
import sys
from collections.abc import Iterable
from itertools import zip_longest
from typing import NamedTuple

from genesynergy.errors import InputError

# A node of a pathway map is a complex, each part of which is a family of genes that stand in for each other.
Node = tuple[tuple[str, ...], ...]
# A source, a target and a sign: 1 for activation, -1 for inhibition.
Relation = tuple[Node, Node, int]

SAYS_NOTHING = re.compile(r"|na|n/a|null|none|[->.]|https?://\S*", re.IGNORECASE)
REACTOME_ID = re.compile(r"R-[A-Z]{3}-[\d.]+")
WEIGHT = re.compile(r",-?\d+\.\d+(?:[eE]-?\d+)?(?=\t|$)")
FORMAT = "A GMT file has a line for each set: its id, a description and its genes, separated by tabs."
IF_COLUMNS = "If each set is a column, as in GMX, end the file's name in .gmx."


class GeneSet(NamedTuple):
    """A pathway under its source's gene names. Only KGML gives `relations`."""

    id: str
    name: str
    genes: list[str]
    relations: tuple[Relation, ...] = ()


def parse_gmt(text: str, origin: str) -> list[GeneSet]:
    """The sets in the text of a GMT file, which messages call `origin`."""
    lines = _lines(text, origin)
    # No set is called `na` or by a link, so a second line of nothing else holds the descriptions of columns.
    if len(lines) > 2 and all(map(SAYS_NOTHING.fullmatch, list(lines.values())[1])):
        return parse_gmx(text, origin)
    for number, (identifier, *cells) in lines.items():
        if not identifier or not cells:
            start = " ".join([identifier, *cells]).strip()[:60]
            raise InputError(f"{origin}, line {number}: {start!r} lacks an id or tabs. {FORMAT} {IF_COLUMNS}")
    return _sets(lines.values(), origin)


def parse_gmx(text: str, origin: str) -> list[GeneSet]:
    """The sets in the text of a GMX file."""
    header, *rows = [*_lines(text, origin, keep_second=True).values()] or [[]]
    columns = [list(column) for column in zip_longest(header, *rows or [[]], fillvalue="")]
    if nameless := [j for j, column in enumerate(columns, 1) if any(column) and not column[0]]:
        raise InputError(f"{origin}: column {nameless[0]} has no id. In a GMX file, the first line names the sets.")
    return _sets(filter(any, columns), origin)


def _lines(text: str, origin: str, keep_second: bool = False) -> dict[int, list[str]]:
    """The cells of each line that says something, by its number. GMX's second line may be of empty descriptions."""
    if text.lstrip().startswith(("<", "{")):
        raise InputError(f"{origin} holds a web page, XML or JSON in place of gene sets. {FORMAT}")
    lines: dict[int, list[str]] = {}
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        if not line.startswith("#") and (line.strip() or (keep_second and len(lines) == 1)):
            lines[number] = _cells(line)
    return lines


def _sets(records: Iterable[list[str]], origin: str) -> list[GeneSet]:
    sets = []
    for identifier, *cells in records:
        name = identifier if SAYS_NOTHING.fullmatch(cells[0]) else cells[0]
        if REACTOME_ID.fullmatch(name):
            identifier, name = name, identifier
        # Enrichr may put a weight after a gene (TP53,1.0), and some people put all genes in one cell.
        whole = "\t".join(genes := cells[1:])
        parted = WEIGHT.sub("", whole).replace("///", "\t").replace(",", "\t").replace(";", "\t")
        if parted != whole or whole.count("\t") >= len(genes):
            genes = list(map(str.strip, parted.split("\t")))
        sets.append(GeneSet(identifier, name, list(filter(None, dict.fromkeys(genes)))))
    if not any(gene_set.genes for gene_set in sets):
        raise InputError(f"{origin} holds no genes. {FORMAT} {IF_COLUMNS}")
    return sets


def _cells(line: str) -> list[str]:
    # Spreadsheets and R put cells in quotes. A line is read alone, so that a stray quote cannot swallow the next.
    quoted = '"' in line and line.count('"') % 2 == 0
    cells = next(csv.reader([line], delimiter="\t")) if quoted else line.split("\t")
    # A collection names each gene in many sets, and one string for all is quicker to find and to hold.
    return list(map(sys.intern, map(str.strip, cells)))
