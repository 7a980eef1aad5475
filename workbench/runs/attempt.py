"""One attempt at a run. If it fails, it is kept and marked."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.packaged import PACKAGE
from workbench.progress import say
from workbench.protocol.opened import OpenProtocol
from workbench.runs.sealing import Staging, staged
from workbench.store.files import expanded
from workbench.store.records import now
from workbench.store.runs import FailedRun
from workbench.store.study import Study


@contextmanager
def attempt(study: Study, opened: OpenProtocol) -> Iterator[Staging]:
    """A staging folder. An error or Ctrl-C publishes it as a failed run, without results, and is raised again."""
    started_at = now()
    with staged(study) as staging:
        try:
            yield staging
        except (Exception, KeyboardInterrupt) as error:
            cause = str(error) if isinstance(error, WorkbenchError) else f"{type(error).__name__}: {error}"
            failed = FailedRun(
                error=without_paths("Interrupted." if isinstance(error, KeyboardInterrupt) else cause, study),
                started_at=started_at,
                protocol=opened.frozen,
                protocol_digest=opened.digest,
            )
            # On a full disk, recording the failure fails too. Ignore that, and report the original error.
            with suppress(OSError):
                for path in staging.payload.iterdir():
                    if path.name != "run.ipynb":
                        path.unlink()
                staging.write("run.json", failed.to_bytes())
                folder = staging.keep_as_failed(study.runs / opened.frozen.name, started_at)
                say(f"The failed run is kept in {folder.relative_to(study.root).as_posix()}.")
            raise


def without_paths(text: str, study: Study) -> str:
    """The text with this machine's folders replaced by what they are, as a traceback needs before it is stored."""
    folders = {study.root: "<study>", PACKAGE.parent: "<code>", Path(sys.prefix): "<python>"}
    folders |= {Path(sys.base_prefix): "<python>", expanded("~"): "~"}
    for folder in sorted(folders, key=lambda folder: -len(folder.parts)):
        if len(folder.parts) > 1:
            text = text.replace(f"{folder}/", f"{folders[folder]}/")
    return text
