"""What templates/methods.html.j2 needs to write the methods."""

from collections import Counter
from collections.abc import Callable
from pathlib import Path

import yaml
from markupsafe import Markup

from genesynergy.inputs.design import Design
from genesynergy.obc.stage import own_covariates
from genesynergy.report import pathways
from genesynergy.report.obc_figures import set_noun
from genesynergy.report.words import count, series
from genesynergy.results import ComparisonResults, Results


class Bibliography:
    """Hands out citations, and lists those that were used."""

    def __init__(self) -> None:
        self._known = yaml.safe_load(Path(__file__).with_name("references.yaml").read_bytes())
        self._used: set[str] = set()

    def cite(self, *keys: str) -> Markup:
        self._used.update(keys)
        links = (Markup('<a href="#ref-{}">{}</a>').format(key, self._known[key][0]) for key in keys)
        return Markup("({})").format(Markup("; ").join(links))

    def entries(self) -> dict[str, str]:
        return {key: entry for key, (_, entry) in self._known.items() if key in self._used}


def covariate_clause(results: Results, stage: str) -> str:
    """Such as "adjusting for age and sex", comparison by comparison where they differ."""
    used = {name: series(each.covariates(stage), 50) for name, each in results.items()}
    if len(set(used.values())) > 1:
        own = "; ".join(f"{name}: {covariates or 'none'}" for name, covariates in used.items())
        return f"adjusting for each comparison's covariates ({own})"
    shared = next(iter(used.values()))
    return f"adjusting for {shared}" if shared else "without covariates"


def by_comparison(results: Results, fact: str) -> str:
    """Sentences on what was done, each led by its comparison's name if there are several."""
    said = {name: sentence for name, each in results.items() if (sentence := FACTS[fact](each))}
    if len(results) == 1:
        return "".join(sentence[0].upper() + sentence[1:] for sentence in said.values())
    return " ".join(f"In “{name}”, {sentence}" for name, sentence in said.items())


def _groups(design: Design) -> str:
    (control, case), (controls, cases) = design.classes, design.sizes
    said = f"{count(cases, 'sample')} of “{case}” were compared with {controls:,} of “{control}”"
    if design.pairs is not None:
        said += f", with {count(design.pairs.nunique(), 'subject')} in both classes"
    if design.summed:
        said += f", after the counts of {sum(map(len, design.summed.values())):,} rows were summed by subject and class"
    if design.dropped:
        reasons = "; ".join(f"{reason}: {number:,}" for reason, number in Counter(design.dropped.values()).items())
        said += f", and {count(len(design.dropped), 'other was', 'others were')} dropped ({reasons})"
    return f"{said}."


def _genes(results: ComparisonResults) -> str:
    return f"{results.comparison.counts.shape[1]:,} of {count(len(results.comparison.genes), 'gene')} were kept."


def _pathways(results: ComparisonResults) -> str:
    tested, selected = results.selection.n_tested, results.pathways["selected"].sum()
    level = pathways.hit_level(results.config["pathways"])
    enriched = f"{(results.pathways['fdr'] < level).sum():,} reported as enriched (FDR < {level:g})"
    return f"{count(tested, 'set was', 'sets were')} tested, {enriched} and {selected:,} selected."


def _tests(results: ComparisonResults) -> str:
    given = results.pea.groupby("method", sort=False)["p_value"].agg(["count", "size"])
    parts = (f"{n:,} of {total:,} {method} tests" for method, n, total in given.itertuples())
    return f"{series(parts)} gave a p-value." if len(given) else "no such test was made."


def _sets(results: ComparisonResults) -> str:
    search = results.classifiers
    if results.obc.empty:
        return "no set was scored."
    sizes = {size: number for size, number in search.n_screened.items() if number}
    scored = series(
        f"{'all' if search.n_mcmc[size] == number else f'the best {search.n_mcmc[size]:,} of'} "
        f"{count(number, set_noun(size))}"
        for size, number in sizes.items()
    )
    covariates = own_covariates(results.comparison, results.config["obc"]).columns
    done = [
        f"there were {count(len(search.candidates), 'candidate')}",
        f"the model had offsets for {series(covariates, 50)}" if len(covariates) else "",
        f"a BEE was computed for {scored}",
        f"{count(len(results.obc), 'set was', 'sets were')} refined",
        f"the search was repeated in {count(search.n_folds, 'fold')}" if search.n_folds else "",
        f"the labels were shuffled {count(search.n_shuffles, 'time')}" if search.n_shuffles else "",
    ]
    return f"{'; '.join(filter(None, done))}."


def _second_cohort(results: ComparisonResults) -> str:
    return _groups(results.validation.cohort.comparison.design) if results.validation else ""


FACTS: dict[str, Callable[[ComparisonResults], str]] = {
    "groups": lambda results: _groups(results.design),
    "genes": _genes,
    "pathways": _pathways,
    "tests": _tests,
    "sets": _sets,
    "second cohort": _second_cohort,
}
