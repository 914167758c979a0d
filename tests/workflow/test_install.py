import subprocess
import sys

from genesynergy import HOME
from tests.workflow.study import StudyFolder


def test_the_wheel_holds_the_whole_workflow(example, compiled, tmp_path):
    site = tmp_path / "site"
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=HOME, check=True)
    wheel = next(tmp_path.glob("*.whl"))
    subprocess.run([sys.executable, "-m", "pip", "install", "--no-index", "--no-deps", "-t", site, wheel], check=True)
    study = StudyFolder(tmp_path / "my-study", PYTHONPATH=str(site), **compiled)
    subprocess.run([site / "bin/genesynergy", "init", study.folder], env=study.environment, check=True)
    where = [sys.executable, "-c", "import genesynergy; print(genesynergy.HOME)"]
    assert subprocess.check_output(where, env=study.environment, text=True).startswith(str(site.resolve()))
    study.run()
    assert study.tables() == example.tables()

    # Installing again dates the files anew, which changes no result.
    scripts = site / "genesynergy/home/scripts"
    for script in scripts.glob("*.py"):
        script.touch()
    with (scripts / "obc.py").open("a") as edited:
        edited.write("EDITED = True\n")
    assert study.due() == {"obc", "report", "report_figures"}
