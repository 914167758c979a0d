"""What the user is told when a run ends."""

import json
from itertools import filterfalse
from pathlib import Path

from genesynergy.errors import REFUSAL, listing
from genesynergy.runner.ownership import OWNER
from genesynergy.runner.start import Start


def refusals(outdir: str) -> str:
    """What the jobs of this run refused, each said once."""
    started = Path(outdir, OWNER).stat().st_mtime
    logs = [log for log in sorted(Path(outdir, "logs").rglob("*.log")) if log.stat().st_mtime >= started]
    messages = (log.read_text(errors="replace").partition(REFUSAL)[2] for log in logs)
    return "".join(f"\n{REFUSAL}{message}" for message in dict.fromkeys(messages) if message)


def summary(start: Start) -> str:
    """Where the results are, why any table is empty, and which files this config would not give."""
    ledger = start.steps.ledger
    results = {path for path in [*start.existing(), *ledger.recorded()] if path.exists() and not ledger.is_cache(path)}
    outdated = sorted(filterfalse(start.steps.judge(), results))
    current = sorted(results.difference(outdated))
    lines = [f"\nResults are in {ledger.outdir.resolve()}"]
    for name in start.steps.config["comparisons"]:
        folder = ledger.outdir / name
        tables = [path for path in current if path.is_relative_to(folder) and ".tsv" in path.suffixes]
        if tables:
            lines.append(f"  {name}/: {', '.join(str(table.relative_to(folder)) for table in tables)}")
        for table in tables:
            stored = table.parent / "work" / table.stem / "genesynergy.json"
            if stored.exists() and (reason := json.loads(stored.read_text())["fields"].get("skipped")):
                lines.append(f"    {table.name} is empty. {reason}")
    if outdated:
        lines.append(f"Left from an earlier run, and not up to date: {listing(map(ledger.key, outdated), 20)}")
    if (earlier := ledger.folder / "earlier").exists():
        lines.append(
            f"Copies of results that had no record, as from release 0.1.0, are in {earlier}. You may delete them."
        )
    if (report := ledger.outdir / "report.html") in current:
        lines.append(f"Open {report.resolve()}")
    return "\n".join(lines) + "\n"
