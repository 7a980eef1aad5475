"""Executing `run.ipynb` through papermill, so that only a notebook that really finished counts."""

import asyncio
import sys
from collections.abc import Iterator
from typing import Any

import nbformat
import papermill
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager

from workbench.errors import CheckError, InputError, at
from workbench.packaged import packaged_notebooks
from workbench.runs.attempt import without_paths
from workbench.runs.parameters import STAGING
from workbench.runs.sealing import Staging
from workbench.store.study import Study


def _read_notebook(study: Study) -> Any:
    """The study's own `run.ipynb`, or else the one that ships with the workbench."""
    path = study.root / "notebooks" / "run.ipynb"
    if not path.is_file():
        path = packaged_notebooks() / "run.ipynb"
    try:
        return nbformat.read(path, as_version=4)  # type: ignore[no-untyped-call]
    except (ValueError, AttributeError, nbformat.ValidationError) as error:
        raise InputError(f"{at(path)}: it is not a notebook. Restore it, or pass --no-notebook.") from error


def execute_notebook(staging: Staging, protocol: str, scheduler: str | None) -> None:
    """Leaves the results and the executed notebook in `staging`, or raises `CheckError`."""
    notebook, output = _read_notebook(staging.study), staging.payload / "run.ipynb"
    parameters = {"protocol": protocol, STAGING: staging.folder.name} | ({"scheduler": scheduler} if scheduler else {})
    # papermill warns of a parameter that the notebook does not declare.
    for cell in notebook.cells:
        if "parameters" in cell.metadata.get("tags", ()):
            cell.source += f"\n{STAGING} = None  # where `workbench run` collects the results"
    try:
        papermill.execute_notebook(
            notebook,
            # papermill formats the path, so braces in a folder's name must be doubled.
            str(output).replace("{", "{{").replace("}", "}}"),
            parameters=parameters,
            kernel_name="python3",
            kernel_manager_class=_own_kernel(),
            resources={"metadata": {"path": str(staging.study.root)}},
            progress_bar=False,
            request_save_on_cell_execute=False,
            stdout_file=sys.stderr,
            stderr_file=sys.stderr,
        )
    except papermill.PapermillExecutionError as error:
        raise CheckError(f"run.ipynb failed in cell {error.exec_count}: {error.ename}: {error.evalue}") from None
    except RuntimeError as error:
        raise CheckError(f"The kernel of run.ipynb stopped: {error}.") from None
    finally:
        executed = _tidy(staging)
    # papermill does not fail on sys.exit(0), or on an error that a widget caught and displayed.
    if shown := next(_errors(executed), None):
        raise CheckError(f"run.ipynb did not finish cleanly: {shown['ename']}: {shown['evalue']}")
    if not (staging.payload / "run.json").is_file():
        raise CheckError("run.ipynb ended without sealing its results. Its last cell should call `seal()`.")


def _own_kernel() -> type[AsyncKernelManager]:
    """A kernel of this very interpreter. A lookup by name could find another one through JUPYTER_PATH."""
    spec = KernelSpec(
        argv=[sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}", "--IPKernelApp.log_level=ERROR"],
        language="python",
    )

    class OwnKernel(AsyncKernelManager):
        @property
        def kernel_spec(self) -> KernelSpec:
            return spec

        async def shutdown_kernel(self, now: bool = False, restart: bool = False) -> None:  # type: ignore[override]
            if isinstance(sys.exception(), KeyboardInterrupt):
                # Kill the kernel: a graceful shutdown in mid-cell would print a traceback about closed sockets.
                now = True
                # Tasks that still wait for the cell would otherwise report that the kernel died.
                waiting = asyncio.all_tasks() - {asyncio.current_task()}
                for task in waiting:
                    task.cancel()
                await asyncio.gather(*waiting, return_exceptions=True)
            await super().shutdown_kernel(now, restart)

    return OwnKernel


def _tidy(staging: Staging) -> Any:
    """Rewrites the executed notebook without the paths of this machine, or else removes it."""
    path = staging.payload / "run.ipynb"
    try:
        executed = nbformat.read(path, as_version=4)  # type: ignore[no-untyped-call]
    except (FileNotFoundError, ValueError):
        # papermill failed before or while it wrote the file, and its error is the one to report.
        return None
    finally:
        path.unlink(missing_ok=True)
    executed.metadata.papermill.update(input_path="notebooks/run.ipynb", output_path="data/run.ipynb")
    text = nbformat.writes(executed)  # type: ignore[no-untyped-call]
    staging.write("run.ipynb", without_paths(text, staging.study).encode())
    return executed


def _errors(node: Any) -> Iterator[dict[str, Any]]:
    """Every error output, in a cell or in the saved state of a widget."""
    if isinstance(node, dict) and node.get("output_type") == "error":
        yield node
    elif isinstance(node, dict | list):
        for child in node.values() if isinstance(node, dict) else node:
            yield from _errors(child)
