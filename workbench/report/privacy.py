"""What a brief must never hold, and which addresses may become links.

The brief is built without prompts, model output, notes or comments, but a hypothesis or a question can hold anything.
So `withhold` takes private text out as the brief is written, and `check_brief` refuses to seal one that has any.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from html import unescape
from pathlib import Path
from urllib.parse import unquote, urlsplit

from markupsafe import escape

from workbench.errors import CheckError
from workbench.evaluation.judgments import questions_of
from workbench.evidence.gaps import describe
from workbench.models.calls import ModelCall
from workbench.store.catalogue import load_catalogue
from workbench.store.debates import Comment, Turn
from workbench.store.files import expanded
from workbench.store.packages import Gap
from workbench.store.pools import Label
from workbench.store.runs import RunFiles
from workbench.store.snapshot import Snapshot

#: Small enough to send by e-mail, at any size of run.
MAX_BRIEF_BYTES = 1_000_000
#: Characters. A shorter note, such as "the rate is out of date", could stand in a brief by chance.
MIN_TELLING = 24
#: Characters. A shorter value of a secret's variable is a switch, such as "false".
MIN_SECRET = 8

PATH, CREDENTIAL = "a private path", "a credential"
_PATTERNS = {
    CREDENTIAL: re.compile(
        r"(?<=://)[^\s/:@]+:[^\s/@]+(?=@)"
        r"|\b(?:sk-|gh[pousr]_|github_pat_|glpat-|hf_|xox[abprs]-|AKIA|AIza|eyJ)(?=[\w.-]*?[A-Za-z0-9]{16})[\w.-]*\w"
        r"|\bBearer [\w.~+/=-]{16,}"
        r"|(?i:(?:api[_-]?key|token|secret|passw(?:or)?d|signature|\bsig|\bkey)=)[^\s&]+"
    ),
    PATH: re.compile(
        r"(?<![\w.:/-])(?:/(?:home|Users|root|tmp|var|mnt|media|private|srv|opt|etc|Volumes)/|~/|[A-Za-z]:[\\/]"
        r"|\\\\[\w.-]+\\|file:/)[^\s\"'<>]*[^\s\"'<>.,;)]"
    ),
}
_SECRET_NAME = re.compile(r"(?:^|_)(?:API_?KEY|KEY|TOKEN|SECRET|PASSWORD)$")
#: A name that ends in letters, which no spelling of an IP address does.
_HOST = re.compile(r"(?:[^\W_][\w-]*\.)+([^\W\d_][\w-]+)")
_PRIVATE_DOMAIN = re.compile(r"local|localhost|localdomain|internal|intranet|private|lan|corp|home|arpa")


def public_link(address: str) -> str | None:
    """The address, if it is http or https on a public host name and carries no credential."""
    try:
        parts = urlsplit(address)
        host = _HOST.fullmatch(parts.hostname or "")
    except ValueError:
        return None
    plain = not re.search(r"[\s\\\x00-\x1f]", address) and "@" not in parts.netloc
    public = parts.scheme in ("http", "https") and host and not _PRIVATE_DOMAIN.fullmatch(host[1])
    return address if plain and public and not _PATTERNS[CREDENTIAL].search(unquote(address)) else None


def withhold(html: str, run: RunFiles) -> str:
    """The page with each private text replaced by a mark that says so."""
    marked = html
    for text, kind in sorted(_private_texts(html, run), key=lambda found: -len(found[0])):
        marked = marked.replace(str(escape(text)), f"[{kind}, withheld]")
    # Where two overlapped, part of one is left.
    return html if marked == html else withhold(marked, run)


def withhold_secrets(text: str) -> str:
    """Plain text with a mark in place of whatever looks like a credential or a private path."""
    for kind, pattern in _PATTERNS.items():
        text = pattern.sub(f"[{kind}, withheld]", text)
    return text


def withhold_credentials(text: str) -> str:
    """For what is shown and never saved, where a person needs to see their own paths."""
    return _PATTERNS[CREDENTIAL].sub(f"[{CREDENTIAL}, withheld]", text)


def described(gap: Gap, question: str, root: Path) -> str:
    """A gap in words. The words that the corpus lacks may be pieces of a path or a credential in the question."""
    private = list(_private_parts(question, root)) if gap.kind == "unknown-words" else []

    def shown(word: str) -> str:
        return next((f"[{kind}, withheld]" for text, kind in private if word in text.lower()), word)

    return describe(gap._replace(items=tuple(dict.fromkeys(map(shown, gap.items)))) if private else gap)


def private_values(root: Path) -> Iterator[tuple[str, str]]:
    """This machine's own private texts, each with its kind: the study's and the home folder, and secret variables."""
    for folder in (root, expanded("~")):
        # A single name, such as /data, is as likely to be part of a public address.
        if len(folder.parts) > 2:
            yield str(folder), PATH
    for name, value in os.environ.items():
        if _SECRET_NAME.search(name.upper()) and len(value) >= MIN_SECRET and not value.isalpha():
            yield value, CREDENTIAL


def check_brief(html: str, run: RunFiles) -> None:
    """Raises `CheckError` if the brief is too large or holds anything private. The message does not repeat it."""
    if (size := len(html.encode())) >= MAX_BRIEF_BYTES:
        raise CheckError(f"The brief has {size:,} bytes, and must stay under {MAX_BRIEF_BYTES:,}.")
    if kinds := sorted({kind for _, kind in _private_texts(html, run)}):
        raise CheckError(f"The brief holds {' and '.join(kinds)}, so it cannot be sealed or sent.")


def _words(html: str) -> str:
    """What a page says and links to, without its markup."""
    pieces = re.findall(r'>([^<]+)|(?:href|title|aria-label)="([^"]*)', ">" + html)
    return unescape("\n".join(dict.fromkeys(words or attribute for words, attribute in pieces)))


def _private_parts(text: str, root: Path) -> Iterator[tuple[str, str]]:
    """Each private path and credential in plain text, and its kind."""
    for kind, pattern in _PATTERNS.items():
        yield from ((found, kind) for found in pattern.findall(text))
    yield from ((value, kind) for value, kind in private_values(root) if value in text)


def _private_texts(html: str, run: RunFiles) -> Iterator[tuple[str, str]]:
    """Each private text in the page's words or links, and its kind."""
    page = _words(html)
    yield from _private_parts(page, run.study.root)
    yield from ((piece, CREDENTIAL) for piece in _credential_pieces(run) if piece in page)
    for written, kind in _private_writing(run):
        text = " ".join(written.split())
        if len(text) >= MIN_TELLING and text in page and not _is_quotation(text, run):
            yield text, kind


def _credential_pieces(run: RunFiles) -> Iterator[str]:
    """The tokens of any credential in a question, except plain words and numbers, which may occur by chance."""
    asked = "\n".join(question.text for question in questions_of(run.store, run.record.protocol.questions.binding))
    credentials = " ".join(text for text, kind in _private_parts(asked, run.study.root) if kind == CREDENTIAL)
    for piece in re.findall(r"[^\W_]+", credentials.lower()):
        if len(piece) >= MIN_SECRET and not (piece.isalpha() or piece.isdigit()):
            yield piece


def _private_writing(run: RunFiles) -> Iterator[tuple[str, str]]:
    store = run.store
    for file in run.record.protocol.inputs:
        if file.key == "cards.prompt":
            lines = store.get(file.digest, file.name).decode(errors="replace").splitlines()
            yield from ((line, "a prompt") for line in lines)
    # A damaged record cannot have reached the brief.
    yield from ((call.output, "a model’s output") for call in store.readable(ModelCall).values())
    yield from ((label.note, "a note") for label in store.readable(Label).values())
    yield from ((comment.text, "a comment") for comment in store.readable(Comment).values())
    yield from ((turn.text, "a turn of a debate") for turn in store.readable(Turn).values())


def _is_quotation(text: str, run: RunFiles) -> bool:
    """Whether a note or comment only repeats what a brief is meant to show, or what an earlier one showed."""
    frozen = run.record.protocol
    snapshot = Snapshot(run.store, frozen.corpus.snapshot)
    shown = [
        frozen.hypothesis,
        *(question.text for question in questions_of(run.store, frozen.questions.binding)),
        *(_words(earlier.read_text("utf-8", "replace")) for earlier in run.study.runs.glob("*/*/data/brief.html")),
        *(entry.title for entry in load_catalogue(run.store, frozen.corpus.catalogue).entries.values()),
        *(document.title for document in snapshot.documents),
        *set(snapshot.column("heading")),
    ]
    return any(text in " ".join(words.split()) for words in shown)
