"""Writing comments, confirming their labels, and reading them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from workbench.debates.artifacts import Artifact, ArtifactLike, artifacts_around
from workbench.debates.debate import Debate, debates_of
from workbench.debates.suggestions import suggest_label
from workbench.debates.threads import Threads
from workbench.debates.wording import SHORT_ID, author_key, checked_author, checked_text, one_of
from workbench.display import Block, Heading, Passage, Result, Table
from workbench.errors import InputError
from workbench.store.debates import LABELS, Comment, ConfirmedLabel, Label
from workbench.store.records import now
from workbench.store.references import DISCUSSION, store_faults
from workbench.store.seals import uuid_of
from workbench.store.study import StudyLike, open_study


@dataclass(frozen=True, repr=False)
class Posted(Result):
    """A comment as it stands."""

    digest: str
    comment: Comment
    #: The label that counts.
    label: Label | None
    #: The debate that it opened.
    debate: Debate | None = None

    @property
    def comment_id(self) -> str:
        return uuid_of(self.digest)

    def to_json(self) -> dict[str, Any]:
        return {
            "comment_id": self.comment_id,
            "artifact_id": uuid_of(self.comment.host),
            "artifact_type": self.comment.host_type,
            "author": self.comment.author,
            "text": self.comment.text,
            "label": self.label,
            "suggested_label": self.comment.suggested_label,
            "reply_to": self.comment.reply_to and uuid_of(self.comment.reply_to),
            "created_at": self.comment.created_at.isoformat(),
            "debate_id": self.debate and self.debate.debate_id,
        }

    def blocks(self) -> Iterator[Block]:
        yield from self.entry()
        yield f"Its id is {self.comment_id}, and it is on the {self.comment.host_type} {uuid_of(self.comment.host)}."
        if self.label is None and self.comment.suggested_label:
            yield (
                "A suggested label does not count until its author confirms it: "
                f"`workbench debates confirm {self.comment_id[:SHORT_ID]} --author NAME`."
            )
        elif self.label == "refutation" and not self.debate:
            yield "`workbench debates emit` opens a debate on each refutation that has a citation or a quorum."

    def entry(self) -> Iterator[Block]:
        """How it reads in a thread."""
        comment = self.comment
        label = self.label or (f"{comment.suggested_label}? (suggested)" if comment.suggested_label else "no label")
        reply = f", in reply to {uuid_of(comment.reply_to)[:SHORT_ID]}" if comment.reply_to else ""
        written = f"{comment.author}, {comment.created_at:%Y-%m-%d %H:%M} UTC"
        yield f"[{self.comment_id[:SHORT_ID]}] {written}{reply}: {label}"
        yield Passage(comment.text)
        if self.debate:
            yield f"It opened the debate {self.debate.debate_id} ({self.debate.state})."


@dataclass(frozen=True, repr=False)
class Discussion(Result):
    artifacts: Sequence[Artifact]
    #: Thread by thread, in reading order.
    comments: Sequence[Posted]
    #: What is wrong with the artifacts and records that could not be read.
    damage: Sequence[str] = ()

    def to_json(self) -> dict[str, Any]:
        return {
            "damage": list(self.damage),
            "artifacts": [artifact.to_json() for artifact in self.artifacts],
            "comments": [posted.to_json() for posted in self.comments],
        }

    def blocks(self) -> Iterator[Block]:
        yield from self.damage
        on = {
            artifact.digest: [p for p in self.comments if p.comment.host == artifact.digest]
            for artifact in self.artifacts
        }
        rows = [
            {"uuid": a.uuid, "type": a.type, "title": a.title, "comments": len(on[a.digest])} for a in self.artifacts
        ]
        yield (
            Table("Artifacts", rows)
            if rows or self.damage
            else "This study has no frozen protocol, run or comment yet."
        )
        for artifact in self.artifacts:
            if on[artifact.digest]:
                yield Heading(artifact.title)
            for posted in on[artifact.digest]:
                yield from posted.entry()
        if stranded := [posted for posted in self.comments if posted.comment.host not in on]:
            yield Heading("On artifacts that are missing or cannot be read")
            for posted in stranded:
                yield from posted.entry()


def comment(
    artifact: ArtifactLike,
    *,
    author: str,
    text: str,
    label: str | None = None,
    reply_to: str | None = None,
    study: StudyLike = None,
) -> Posted:
    """Records a comment on a run or another artifact.

    Args:
        artifact: What it is about: a run or a reanalysis, a protocol's name, or an artifact's id, UUID, digest or path.
        author: Who writes this.
        text: The words. PMIDs, DOIs, UUIDs, unit ids and digests in them count as citations.
        label: "refutation", "support", "question", "proposal" or "action". Without one, a label is suggested, which
            counts only after `confirm_label`.
        reply_to: The id of the comment that this answers.
        study: The study's folder. By default the one that holds the current folder.

    >>> workbench.comment(workbench.open_run(), author="Ada", text="Who wrote q05?", label="question").label
    'question'
    """
    author, text = checked_author(author), checked_text(text)
    given = None if label is None else one_of(label, LABELS, "label")
    artifacts = artifacts_around(artifact, study)
    store, host = artifacts.study.store, artifacts.find(artifact)
    parent = None
    if reply_to is not None:
        threads = Threads(store)
        parent = threads.find(reply_to)
        if (elsewhere := threads.comments[parent].host) != host.digest:
            raise InputError(f"The comment {reply_to} is on another artifact. Reply to it on {uuid_of(elsewhere)}.")
    record = Comment(
        host=host.digest,
        host_type=host.type,
        author=author,
        text=text,
        label=given,
        suggested_label=None if given else suggest_label(text),
        reply_to=parent,
        created_at=now(),
    )
    if host.proposal:
        store.append(host.proposal)
    return Posted(store.append(record), record, given)


def confirm_label(comment_id: str, *, author: str, label: str | None = None, study: StudyLike = None) -> Posted:
    """Confirms a comment's suggested label, or gives another. A debate that the comment has opened stays open.

    Args:
        comment_id: The comment's id.
        author: The comment's author. Nobody else can label it.
        label: One of the labels that `comment` takes. By default the suggested one.
        study: The study's folder. By default the one that holds the current folder.

    >>> posted = workbench.comment(workbench.open_run(), author="Ada", text="Who wrote q05?")
    >>> workbench.confirm_label(posted.comment_id, author="Ada").label
    'question'
    """
    store = open_study(study).store
    with store.lock():
        threads = Threads(store)
        digest = threads.find(comment_id)
        record = threads.comments[digest]
        if author_key(author) != author_key(record.author):
            raise InputError(f"Only its author, {record.author}, can label this comment. Reply to it instead.")
        chosen = (threads.label(digest) or record.suggested_label) if label is None else one_of(label, LABELS, "label")
        if chosen is None:
            raise InputError(f"No label was suggested for this comment. Give one with --label: {', '.join(LABELS)}.")
        if chosen != threads.label(digest):
            replaced = sorted(threads.confirmations(digest))
            store.append(ConfirmedLabel(comment=digest, label=chosen, parents=replaced, confirmed_at=now()))
    return Posted(digest, record, chosen, debates_of(store).get(digest))


def comments(artifact: ArtifactLike | None = None, *, study: StudyLike = None) -> Discussion:
    """The threads of comments, with the debate that each comment opened.

    Args:
        artifact: Show only those on this artifact, named as for `comment`.
        study: The study's folder. By default the one that holds the current folder.

    >>> _ = workbench.comment(workbench.open_run(), author="Ada", text="Who wrote q05?")
    >>> [(posted.comment.author, posted.comment.text) for posted in workbench.comments().comments]
    [('Ada', 'Who wrote q05?')]
    """
    artifacts = artifacts_around(artifact, study)
    hosts = artifacts.all() if artifact is None else [artifacts.find(artifact)]
    shown = {host.digest for host in hosts}
    store, damage = artifacts.study.store, artifacts.damage
    threads, debates = Threads(store, damage), debates_of(store, damage)
    posted = [
        Posted(digest, threads.comments[digest], threads.label(digest), debates.get(digest))
        for first in [*threads.top_level, *threads.orphans]
        if artifact is None or threads.comments[first].host in shown
        for digest in threads.thread(first)
    ]
    return Discussion(hosts, posted, list(dict.fromkeys([*damage, *store_faults(store, DISCUSSION)])))
