import json
import signal
import subprocess
import sys

import nbformat
import pytest

import workbench
from tests.studies import files_of
from workbench.store.runs import runs_of

# Not inside an Output widget: nbclient imitates one by messaging the kernel, which now and then hangs.
IN_A_WIDGET = """
import ipywidgets
button = ipywidgets.Button()
button.on_click(lambda _: 1 / 0)
display(button)
button.click()
"""


def insert_cell(study, source, index):
    path = study.root / "notebooks/run.ipynb"
    notebook = nbformat.read(path, as_version=4)
    notebook.cells.insert(index, nbformat.v4.new_code_cell(source))
    nbformat.write(notebook, path)


def papermill(study, *arguments):
    command = [sys.executable, "-m", "papermill", "notebooks/run.ipynb", "out.ipynb", *arguments]
    return subprocess.run(command, cwd=study.root, capture_output=True, text=True, timeout=600)


def sealed(study):
    return [run for run in runs_of(study) if run.seal]


def test_every_front_end_gives_one_digest_in_another_folder_time_zone_and_hash_seed(sealed_sample, tmp_path, cli):
    stranger = tmp_path / "jupyter/kernels/python3"
    stranger.mkdir(parents=True)
    (stranger / "kernel.json").write_text(json.dumps({"argv": ["false"], "display_name": "x", "language": "python"}))
    elsewhere = {"TZ": "Asia/Kathmandu", "PYTHONHASHSEED": "7", "JUPYTER_PATH": str(tmp_path / "jupyter")}
    new = workbench.init(tmp_path / "a {folder} é")
    cli("freeze", new.protocol, env=elsewhere)
    through = cli("run", new.protocol, "--json", env=elsewhere).json
    without = cli("run", new.protocol, "--no-notebook", "--json", env={"PYTHONHASHSEED": "8"}).json
    assert papermill(new.study, "-p", "protocol", "protocols/sample.toml").returncode == 0
    assert [run.record.results_digest for run in sealed(new.study)] == [sealed_sample.results_digest] * 3
    assert through["arms"] == without["arms"] == sealed_sample.arms
    assert workbench.verify(through["run"]).ok
    stored = files_of(new.study.runs)
    assert sum(path.name == "run.ipynb" for path in stored) == 1
    assert not any(str(tmp_path).encode() in data for data in stored.values())


@pytest.mark.parametrize(
    ("source", "index", "cause"),
    [("import sys; sys.exit(0)", 3, "SystemExit"), (IN_A_WIDGET, 99, "ZeroDivisionError")],
)
def test_a_notebook_that_papermill_would_pass_is_a_failed_run(sample_run, source, index, cause):
    insert_cell(sample_run.study, source, index)
    with pytest.raises(workbench.CheckError, match=cause):
        workbench.run("sample", study=sample_run.study)
    [failed] = [run for run in runs_of(sample_run.study) if not run.seal]
    assert cause in failed.failure.error
    assert str(sample_run.study.root).encode() not in failed.read("run.ipynb")
    assert len(sealed(sample_run.study)) == 1


@pytest.mark.parametrize(
    ("arguments", "cell", "message"),
    [
        (["-p", "protocl", "sample"], "", 'Did you mean "protocol"?'),
        (["-p", "protocol", "007"], "", "must be text, and is 7"),
        (["-p", "protocol", "sample"], IN_A_WIDGET, "nothing is sealed"),
    ],
)
def test_plain_papermill_seals_nothing_after_a_slip(sample_run, arguments, cell, message):
    insert_cell(sample_run.study, cell, 3)
    done = papermill(sample_run.study, *arguments)
    assert done.returncode != 0
    assert message in done.stderr
    assert len(sealed(sample_run.study)) == 1


def test_after_ctrl_c_the_kernel_has_no_last_words(sample_run):
    cell = """
import atexit, os, signal, time
atexit.register(os.mkdir, "last-words")
time.sleep(0.5)
os.kill(os.getppid(), signal.SIGINT)
time.sleep(600)
"""
    insert_cell(sample_run.study, cell, 0)
    # A shell's background jobs inherit a SIGINT that is ignored.
    script = "import signal, workbench.cli; signal.signal(2, signal.default_int_handler); workbench.cli.main()"
    command = [sys.executable, "-c", script, "run", "sample"]
    done = subprocess.run(command, cwd=sample_run.study.root, capture_output=True, text=True, timeout=300)
    assert (done.returncode, "ZMQError" in done.stderr) == (128 + signal.SIGINT, False)
    assert not (sample_run.study.root / "last-words").exists()
    assert [run.failure.error for run in runs_of(sample_run.study) if not run.seal] == ["Interrupted."]
