"""Which of a study's protocols says how some sources are to be cut."""

from collections.abc import Sequence
from pathlib import Path

from workbench.errors import InputError
from workbench.protocol.draft import Draft
from workbench.store.files import expanded
from workbench.store.study import Study


def protocol_for(study: Study, files: Sequence[Path]) -> tuple[Draft | None, str]:
    """A protocol whose sources include any of the files, or else the study's only protocol; and a notice.

    The notice is empty unless it explains why no protocol could be chosen.
    """
    drafts, reading, wanted = [], [], {file.resolve() for file in files}
    for path in study.protocol_files():
        try:
            draft = Draft(path)
            draft.path("corpus.catalogue"), draft.path("corpus.words")
        except InputError as error:
            return None, f"No protocol's numbering is used, since one cannot be read. {error}"
        drafts.append(draft)
        stated = [(draft.base / expanded(each)).resolve() for each in draft.spec.corpus.sources]
        if any(file.is_relative_to(source) for file in wanted for source in stated):
            reading.append(draft)
    fitting = reading or (drafts if len(drafts) == 1 else [])
    if len({(str(each.spec.corpus.numbering), each.spec.corpus.words) for each in fitting}) > 1:
        names = " and ".join(each.file.path.name for each in fitting)
        return None, f"{names} cut these sources differently, so neither is followed. Name one as `protocol`."
    return next(iter(fitting), None), ""
