"""Refusing, before any work, a frozen protocol whose run could not be sealed or would not verify."""

from contextlib import suppress
from shlex import quote

from workbench.errors import CheckError, WorkbenchError
from workbench.protocol.lookup import find_frozen
from workbench.protocol.opened import OpenProtocol
from workbench.runs.sealing import file_state, inputs_of, require_inputs
from workbench.store.study import Study


def require_whole(study: Study, opened: OpenProtocol) -> None:
    """Raises `CheckError`, with the way to mend it, if a file that the protocol binds is missing or changed."""
    copy = study.frozen_copy(opened.frozen.name, opened.digest)
    if file_state(copy, opened.digest) == "changed":
        raise CheckError(f"{copy.relative_to(study.root).as_posix()} has been changed. Restore it, or delete it.")
    damaged = [
        item for item in inputs_of(study.store, opened.digest) if file_state(study.store.root / item.path, item.digest)
    ]
    # Freezing stores the inputs and what it derives again. It does not write a manifest again.
    if damaged and {item.digest for item in damaged} <= {item.digest for item in opened.frozen.objects}:
        require_inputs(study.store, damaged, _refresh_advice(study, opened))
    require_inputs(study.store, damaged)


def _refresh_advice(study: Study, opened: OpenProtocol) -> str:
    for path in sorted(study.protocols.glob("*.toml")):
        with suppress(WorkbenchError):
            if find_frozen(path, study)[1] == opened.digest:
                return f"`workbench freeze {quote(f'protocols/{path.name}')} --refresh` stores it again."
    return "Restore it from a copy: no protocol file is still as this version was frozen."
