from pathlib import Path

from genesynergy.sources import is_simulated


report: "../report/workflow.rst"


TABLE = {"caption": "../report/table.rst", "subcategory": "Tables"}
FIGURES = {
    "patterns": ["{stage,[a-z]+}_{figure}.svg"],
    "caption": "../report/figure.rst",
    "subcategory": "Figures",
    "labels": {"stage": "{stage}", "figure": "{figure}"},
}


use rule step as report_figures with:
    input:
        **after(
            "report_figures", comparison=COMPARISON, **{stage: getattr(rules, stage).output.result for stage in STAGES}
        ),
    output:
        figures=report(directory(f"{RESULTS}/figures"), category="{comparison}", **FIGURES),
        pictures=directory(f"{WORK}/pictures"),
    log:
        f"{LOGS}/{{comparison}}/report_figures.log",
    localrule: True
    params:
        step=STEPS.declare(
            "report_figures",
            "pathways.methods",
            "pathways.gsea.test",
            "obc.covariates",
            own=lambda name: {"simulated": is_simulated(Path(CONFIG["counts"]), CONFIG)},
        ),


use rule step as report with:
    input:
        **after(
            "report",
            tables=[
                report(f"{OUT}/{name}/{stage}.tsv", category=name, labels={"stage": stage}, **TABLE)
                for name in COMPARISONS
                for stage in STAGES
            ],
            study=STUDY,
            gene_sets=rules.gene_sets.output.gene_sets,
            comparisons=each(COMPARISON),
            figures=each(rules.report_figures.output.figures),
            pictures=each(rules.report_figures.output.pictures),
            predictions=each(rules.obc_predict.output.table) if CONFIG["obc"]["predict"]["counts"] else [],
            validation=expand(rules.validation.output.result, comparison=VALIDATED),
            **{stage: each(getattr(rules, stage).output.result) for stage in STAGES},
        ),
    output:
        page=report(f"{OUT}/report.html", caption="../report/page.rst", category="Report", labels={"page": "Findings"}),
        figures=[
            report(directory(f"{OUT}/{folder}"), category=heading, **FIGURES)
            for folder, heading in figure_folders(CONFIG).items()
            if folder == "figures"
        ],
    log:
        f"{LOGS}/report.log",
    localrule: True
    params:
        # The page shows the whole config.
        step=STEPS.declare("report", *CONFIG),


TARGETS.append(rules.report.output.page)
