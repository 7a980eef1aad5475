"""Which files a corpus is made of, and the names by which they are known wherever the study lies."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from pathlib import Path

from workbench.corpus.passages import TEXT_SUFFIXES, beir_corpus, is_passages
from workbench.corpus.readers.registry import is_document, readers
from workbench.corpus.source import id_from_name
from workbench.errors import InputError, at, did_you_mean
from workbench.progress import say
from workbench.tables.archive import is_archive
from workbench.tables.files import uncompressed
from workbench.tables.reader import WORKBOOK_SUFFIXES


def source_files(paths: Iterable[Path | str]) -> list[Path]:
    """The files that some files and folders stand for, each once. Of a BEIR folder, that is its corpus.

    A folder gives all that can be read in it and below it, by name; whatever else it holds is named on standard error.
    """
    files: dict[Path, Path] = {}
    for path in map(Path, paths):
        if not path.exists():
            near = did_you_mean(path.name, (other.name for other in path.parent.glob("*")))
            raise InputError(f'There is no file or folder "{path}".{near}')
        found = list(_in_folder(path)) if path.is_dir() else [path]
        if not found:
            raise InputError(f"{at(path.resolve())}: the corpus is empty. Add files that can be read. {_forms()}")
        for file in found:
            files.setdefault(file.resolve(), file)
    return list(files.values())


def source_names(files: Sequence[Path]) -> dict[Path, str]:
    """Each file's name. Those that differ only in folder or suffix get as many folders as tell them apart.

    So `guide/fees/index.md` and `guide/permits/index.md` are `fees/index.md` and `permits/index.md`.
    """
    namesakes: dict[str, list[Path]] = defaultdict(list)
    for path in files:
        namesakes[id_from_name(uncompressed(path))].append(path)
    names = {}
    for group in namesakes.values():
        folders = [Path(os.path.normpath(path.absolute())).parent.parts for path in group]
        shared = len(list(takewhile(lambda level: len(set(level)) == 1, zip(*folders, strict=False))))
        below = [folder[shared:] for folder in folders]
        depth = 1
        while len({folder[-depth:] for folder in below}) < len(set(below)):
            depth += 1
        for path, folder in zip(group, below, strict=True):
            names[path] = unicodedata.normalize("NFC", "/".join([*folder[-depth:], path.name]))
    return names


def require_reader(path: Path) -> None:
    """Refuses a file that is no table of passages, unless it is a document."""
    if path.is_file() and not is_document(path):
        raise InputError(f"{at(path)}: there is no reader for it. Save it in a form that is read. {_forms()}")


def _forms() -> str:
    return (
        f"Documents: {', '.join(sorted(readers()))}. "
        f"Tables of passages: {', '.join(WORKBOOK_SUFFIXES)}; and, gzipped or not, {', '.join(TEXT_SUFFIXES)}, "
        "a .json array, or TREC's <DOC> elements under any name. A BEIR folder, or its .zip."
    )


def _in_folder(folder: Path) -> Iterator[Path]:
    if corpus := beir_corpus(folder):
        yield corpus
        return
    # Hidden files and the lock files of open documents are the system's, not the user's.
    for path in sorted(path for path in folder.iterdir() if not path.name.startswith((".", "~$"))):
        if path.is_dir() and path.is_symlink():
            say(f"{at(path)} is left out: it is a link to a folder. Name it as a source to have it read.")
        elif path.is_dir():
            yield from _in_folder(path)
        elif is_archive(path):
            say(f"{at(path)} is left out: it is a zip file. Unpack it, or name it as a source if it is a BEIR folder.")
        elif is_document(path) or is_passages(path):
            yield path
        else:
            say(f"{at(path)} is left out: there is no reader for it.")
