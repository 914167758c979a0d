"""What genesynergy wrote in a results folder, and from what. Nothing else there is ever written over or deleted."""

import json
import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from genesynergy.errors import InputError, listing
from genesynergy.store.atomic import AnyPath, replacing
from genesynergy.store.checksums import contents

# How our files start, by name. Release 0.1.0 kept no records, and a kill can come between a file and its record.
SIGNS = {
    r"GSE68086_samples\.tsv": rb"sample\tgsm\tpatient_id\t.*\tcohort\n",
    r"samples\.tsv": rb"sample\tlabel\tlibrary_size\ttmm_factor\teffective_size(\n|\tflags\t)",
    r"expression\.tsv\.gz": rb"\x1f\x8b\x08\x08\0\0\0\0\x04\xff",
    r"de\.tsv": rb"gene\tsymbol\tbase_mean\t.*\t(is_de|wald_p_value)\n",
    r"pathways\.tsv": rb"pathway\tname\tsource\tsize\tes\tnes\t.*\tleading_edge\n",
    r"pea\.tsv": rb"pathway\tname\tgene\tsymbol\tmethod\t.*\tkind[\t\n]",
    r"obc\.tsv": rb"gene_1\t.*\tbee_rank\tdelta_rank[\t\n]",
    r"obc_predictions\.tsv": rb"sample\tprobability\tlabel\tgroup\tgenes[\t\n]",
    r"obc_baselines\.tsv": rb"model\tgene\tsymbol\terror\t",
    r"(de|pea|obc)\.tsv": rb"(gene|pathway|gene_1)\t.*\tp_value\tfdr\tverdict\treason\n",
    r"(repeats|summary)\.tsv": rb"model\tsamples\tmembers\tcorrelation\tshare\todds_ratio\t",
    r"report\.html": "(?s).* · genesynergy</title>".encode(),
    r"size_\d\.parquet|\d+-of-\d+\.parquet": rb"PAR1",
    r"((data|de|pathways|pea|obc)_[a-z0-9-]+|figure_\d|added_nulls)\.svg": rb'(?s).*<g id="figure_1">',
}


class Record(NamedTuple):
    """The checksums of an output's `files`; the step, and the digests of code, settings and inputs, that made it."""

    files: dict[str, str]
    step: str = ""
    comparison: str = ""
    recipe: str = ""
    inputs: dict[str, str] | None = None
    sources: dict[str, str] | None = None


class Ledger:
    """An output is a file or a folder. Its record is a file of its own, so that jobs never write to the same one."""

    def __init__(self, outdir: AnyPath) -> None:
        self.outdir, self.folder = Path(outdir), Path(outdir, ".genesynergy")

    def key(self, path: AnyPath) -> str:
        return os.path.relpath(path, self.outdir)

    def read(self, path: AnyPath) -> Record | None:
        stored = self._place(path)
        return Record(**json.loads(stored.read_text())) if stored.is_file() else None

    def write(self, path: AnyPath, *origin: object) -> None:
        with replacing(self._place(path)) as partial:
            partial.write_text(json.dumps(Record(contents(Path(path)), *origin)._asdict()))  # type: ignore[arg-type]

    def forget(self, path: AnyPath) -> None:
        self._place(path).unlink(missing_ok=True)

    def recorded(self) -> list[Path]:
        records = self.folder / "made"
        return [self.outdir / path.relative_to(records).with_suffix("") for path in records.glob("**/[!.]*.json")]

    def _place(self, path: AnyPath) -> Path:
        return self.folder / "made" / f"{self.key(path).replace('../', '__/')}.json"

    def is_cache(self, path: AnyPath) -> bool:
        return "work" in Path(self.key(path)).parent.parts

    def refuse_foreign(self, outputs: Iterable[Path]) -> None:
        """Raise InputError if writing these would cost a file that we did not write, or that has changed since."""
        if foreign := [file for output in outputs for file in self._foreign(output)]:
            raise InputError(
                f"The results would replace {listing(foreign, 20)}, which genesynergy did not write, or which you have "
                "changed since. Nothing was touched. Move these files elsewhere, or choose another `outdir`."
            )

    def _foreign(self, output: Path) -> list[Path]:
        record = self.read(output)
        if self.is_cache(output) and (record or (output / "genesynergy.json").exists()):
            return []
        if record:
            return [output / name for name, checksum in contents(output).items() if record.files.get(name) != checksum]
        return [output / name for name in contents(output) if not _looks_ours(output / name)]

    def keep_unrecorded(self, outputs: Iterable[Path]) -> None:
        """Without a record there is no telling whether a result was edited, so it is copied before it is replaced."""
        for output in outputs:
            for name in () if self.read(output) or self.is_cache(output) else contents(output):
                if not (copy := self.folder / "earlier" / self.key(output / name)).exists():
                    with replacing(copy) as partial:
                        shutil.copyfile(output / name, partial)

    def lock(self) -> FileLock:
        """The lock dies with its process. Snakemake's own outlives a kill, and would stop the next run."""
        self.folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.folder / "lock", blocking=False)
        try:
            lock.acquire()
        except Timeout:
            cure = "Wait for it, or give this study its own `outdir`."
            raise InputError(f"Another run is writing to {self.outdir}. {cure}") from None
        return lock

    @contextmanager
    def writing(self, outputs: list[Path]) -> Iterator[None]:
        """Guard and record outputs that no job makes."""
        self.refuse_foreign(outputs)
        lock = self.lock()
        try:
            self.keep_unrecorded(outputs)
            for output in outputs:
                self.forget(output)
            yield
            for output in outputs:
                self.write(output)
        finally:
            lock.release()


def _looks_ours(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(4096)
    return any(re.fullmatch(name, path.name) and re.match(sign, start) for name, sign in SIGNS.items())
