"""Refusing, before any work, a frozen protocol whose run could not be sealed or would not verify."""

from contextlib import suppress
from shlex import quote

from workbench.errors import CheckError, InputError, WorkbenchError
from workbench.lineage.ledger import sealed_inputs
from workbench.protocol.lookup import find_frozen
from workbench.protocol.opened import OpenProtocol
from workbench.runs.sealing import file_state, inputs_of, require_inputs, stored_state
from workbench.store.questions import NO_QUESTIONS
from workbench.store.study import Study


def require_whole(study: Study, opened: OpenProtocol) -> None:
    """Raises `CheckError`, with the way to mend it, if a file that the protocol binds is missing or changed."""
    if not opened.frozen.questions.binding.entry_count:
        raise InputError(NO_QUESTIONS)
    copy = study.frozen_copy(opened.frozen.name, opened.digest)
    if file_state(copy, opened.digest) == "changed":
        raise CheckError(f"{copy.relative_to(study.root).as_posix()} has been changed. Restore it, or delete it.")
    store = study.store
    damaged = [item for item in inputs_of(store, opened.digest) if stored_state(store, item)]
    if damaged:
        # Freezing stores the inputs and what it derives again. It does not write a manifest again.
        manifests = {item.path for binding in opened.frozen.bindings for item in sealed_inputs(store, binding)}
        require_inputs(store, [item for item in damaged if item.path in manifests])
        require_inputs(store, damaged, _refresh_advice(study, opened))


def _refresh_advice(study: Study, opened: OpenProtocol) -> str:
    for path in study.protocol_files():
        with suppress(WorkbenchError):
            if find_frozen(path, study)[1] == opened.digest:
                return f"`workbench freeze {quote(f'protocols/{path.name}')} --refresh` stores it again."
    return "Restore it from a copy: no protocol file is still as this version was frozen."
