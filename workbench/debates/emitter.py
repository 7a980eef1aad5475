"""The emitter: a refutation with a citation or a quorum opens a debate."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Literal

from workbench.debates.artifacts import Artifact, Artifacts
from workbench.debates.citable import SeenFrom, StudyIndex
from workbench.debates.citations import find_citations
from workbench.debates.debate import Debate, debate_id, debates_of
from workbench.debates.threads import Threads
from workbench.debates.wording import SHORT_ID, author_key
from workbench.display import Block, Result, Table, plural
from workbench.errors import CheckError, InputError
from workbench.store.debates import Citation, Comment, EmitterPass, Opening
from workbench.store.records import now
from workbench.store.seals import uuid_of
from workbench.store.study import Study, StudyLike, open_study

#: A refutation that has found neither a citation nor a quorum in this time has lapsed.
WINDOW = timedelta(days=14)
#: Distinct authors, the refutation's own among them, who make up for the lack of a citation.
THRESHOLD = 3
THRESHOLD_VARIABLE = "WORKBENCH_CONSENSUS_THRESHOLD"
#: Characters of the comment that become position B.
POSITION_LENGTH = 500
#: Enough for a case, a reply and a rejoinder. A debate keeps the bound that it was opened with.
ROUNDS = 3
#: Debates are opened in parallel: each waits on a disk write, and several writes take little longer than one.
_WRITERS = 8


@dataclass(frozen=True)
class Candidate:
    digest: str
    comment: Comment
    host: Artifact
    citations: Sequence[Citation]
    #: The distinct authors of the refutations in its thread, its own first.
    refuters: Sequence[str]

    @property
    def comment_id(self) -> str:
        return uuid_of(self.digest)


@dataclass(frozen=True)
class Consensus:
    """True where the candidate qualifies."""

    candidate: Candidate
    threshold: int
    qualified_by: Sequence[Literal["citation", "quorum"]]

    def __bool__(self) -> bool:
        return bool(self.qualified_by)

    @property
    def reason(self) -> str:
        quorum = f"{len(self.candidate.refuters)} of {plural(self.threshold, 'author')}"
        return f"{plural(len(self.candidate.citations), 'citation')}, {quorum}"


@dataclass(frozen=True, repr=False)
class Emission(Result):
    """One pass. A dry run emits nothing: `qualified` says how many debates a real one would open."""

    dry_run: bool
    threshold: int
    considered: Sequence[Consensus]
    #: By comment id, why a refutation could not be considered.
    skipped: Mapping[str, str]

    def why_failed(self) -> str | None:
        return f"{plural(len(self.skipped), 'refutation')} could not be considered." if self.skipped else None

    @property
    def candidates(self) -> int:
        return len(self.considered)

    @property
    def qualified(self) -> int:
        return sum(map(bool, self.considered))

    @property
    def emitted(self) -> int:
        return 0 if self.dry_run else self.qualified

    @property
    def debate_ids(self) -> list[str]:
        """The debates that it opened."""
        return [debate_id(found.candidate.digest) for found in self.considered if found and not self.dry_run]

    def to_json(self) -> dict[str, Any]:
        return self._ok_keys() | {
            "candidates": self.candidates,
            "qualified": self.qualified,
            "emitted": self.emitted,
            "dry_run": self.dry_run,
            "threshold": self.threshold,
            "skipped": self.skipped,
            "comments": [
                {
                    "comment_id": found.candidate.comment_id,
                    "artifact_id": found.candidate.host.uuid,
                    "citations": [citation.model_dump() for citation in found.candidate.citations],
                    "refuters": found.candidate.refuters,
                    "qualified_by": found.qualified_by,
                    "debate_id": debate_id(found.candidate.digest) if found and not self.dry_run else None,
                }
                for found in self.considered
            ],
        }

    def blocks(self) -> Iterator[Block]:
        opened = (
            f"{self.qualified:,} would open a debate. Nothing was written"
            if self.dry_run
            else f"{self.emitted:,} emitted"
        )
        yield f"{plural(self.candidates, 'candidate')}; {opened}."
        yield Table("Candidates", [self._row(found) for found in self.considered])
        for cause, count in Counter(self.skipped.values()).items():
            yield f"{plural(count, 'refutation')} skipped. {cause}"

    def _row(self, found: Consensus) -> dict[str, object]:
        candidate = found.candidate
        flagged = [f"{cited.kind} {cited.value}" for cited in candidate.citations if cited.flagged]
        opened = "would open" if self.dry_run else debate_id(candidate.digest)[:SHORT_ID]
        return {
            "comment": candidate.comment_id[:SHORT_ID],
            "author": candidate.comment.author,
            "on": candidate.host.title,
            "has": found.reason,
            "not in this study": flagged or None,
            "debate": opened if found else None,
        }


def scan_candidates(*, at: datetime | None = None, study: StudyLike = None) -> list[Candidate]:
    """The comments that could open a debate, oldest first.

    These are the top-level refutations, less than 14 days old, that have opened none.

    Args:
        at: The time at which their age is taken. By default now.
        study: The study's folder. By default the one that holds the current folder.

    >>> run = workbench.open_run()
    >>> _ = workbench.comment(run, author="Ada", text="q05 is mislabelled: see PMID:123", label="refutation")
    >>> [candidate.comment.author for candidate in workbench.scan_candidates()]
    ['Ada']
    """
    return _scan(open_study(study), at or now())[0]


def check_consensus(candidate: Candidate, threshold: int | None = None) -> Consensus:
    """Whether a refutation qualifies for a debate: it cites something, or enough authors refute the same artifact.

    Args:
        candidate: One of the results of `scan_candidates`.
        threshold: How many authors make a quorum. By default `WORKBENCH_CONSENSUS_THRESHOLD`, or 3.

    >>> run = workbench.open_run()
    >>> _ = workbench.comment(run, author="Ada", text="q05 is mislabelled: see PMID:123", label="refutation")
    >>> workbench.check_consensus(workbench.scan_candidates()[0]).qualified_by
    ['citation']
    """
    needed = _threshold(threshold)
    grounds: list[Literal["citation", "quorum"]] = ["citation"] if candidate.citations else []
    return Consensus(candidate, needed, [*grounds, "quorum"] if len(candidate.refuters) >= needed else grounds)


def emit_debate(candidate: Candidate, threshold: int | None = None, *, study: StudyLike = None) -> Debate:
    """Opens the candidate's debate, or returns the one that it has opened. Refuses one that does not qualify.

    Args:
        candidate: One of the results of `scan_candidates`.
        threshold: How many authors make a quorum. By default `WORKBENCH_CONSENSUS_THRESHOLD`, or 3.
        study: The study's folder. By default the one that holds the current folder.

    >>> run = workbench.open_run()
    >>> _ = workbench.comment(run, author="Ada", text="q05 is mislabelled: see PMID:123", label="refutation")
    >>> workbench.emit_debate(workbench.scan_candidates()[0]).next_seat
    'Theorist'
    """
    store = open_study(study).store
    consensus = check_consensus(candidate, threshold)
    if not consensus:
        raise InputError(f"The comment {candidate.comment_id} has {consensus.reason}. It needs a citation or a quorum.")
    with store.lock():
        if existing := debates_of(store).get(candidate.digest):
            return existing
        store.append(opening := _opening(consensus))
    return Debate(opening, {})


def run_once(dry_run: bool = False, *, threshold: int | None = None, study: StudyLike = None) -> Emission:
    """Opens a debate for each refutation that qualifies, and logs that it looked.

    Args:
        dry_run: Report what would be opened, and write nothing.
        threshold: How many authors make a quorum. By default `WORKBENCH_CONSENSUS_THRESHOLD`, or 3.
        study: The study's folder. By default the one that holds the current folder.

    >>> run = workbench.open_run()
    >>> _ = workbench.comment(run, author="Ada", text="q05 is mislabelled: see PMID:123", label="refutation")
    >>> workbench.run_once().emitted, workbench.run_once().emitted
    (1, 0)
    """
    home, needed, started_at = open_study(study), _threshold(threshold), now()
    with nullcontext() if dry_run else home.store.lock():
        candidates, skipped = _scan(home, started_at)
        considered = [check_consensus(candidate, needed) for candidate in candidates]
        if not dry_run:
            openings = [_opening(consensus) for consensus in considered if consensus]
            with ThreadPoolExecutor(_WRITERS) as writers:
                list(writers.map(home.store.append, openings))
            emitted = [opening.comment for opening in openings]
            home.store.append(
                EmitterPass(started_at=started_at, threshold=needed, candidates=len(considered), emitted=emitted)
            )
    return Emission(dry_run, needed, considered, skipped)


def _scan(study: Study, at: datetime) -> tuple[list[Candidate], dict[str, str]]:
    """The candidates, and why each other refutation could not be read. One lost run must not hold up the rest."""
    threads = Threads(study.store)
    opened = {opening.comment for opening in study.store.records(Opening).values()}
    index = StudyIndex(Artifacts(study))
    refutations = {digest: threads.comments[digest] for digest in threads.refutations if digest not in opened}
    waiting = {digest: comment for digest, comment in refutations.items() if at - comment.created_at < WINDOW}
    hosts, causes = {}, {}
    for host in {comment.host for comment in waiting.values()}:
        try:
            hosts[host] = SeenFrom(index, index.artifacts.get(host))
        except CheckError as error:
            causes[host] = str(error)
    candidates = [
        Candidate(digest, comment, seen.host, find_citations(comment.text, seen), _refuters(threads, digest))
        for digest, comment in waiting.items()
        if (seen := hosts.get(comment.host))
    ]
    return candidates, {uuid_of(digest): causes[c.host] for digest, c in waiting.items() if c.host in causes}


def _refuters(threads: Threads, digest: str) -> list[str]:
    authors: dict[str, str] = {}
    for member in threads.thread(digest):
        if threads.label(member) == "refutation":
            author = threads.comments[member].author
            authors.setdefault(author_key(author), author)
    return list(authors.values())


def _threshold(given: int | None) -> int:
    stated = os.environ.get(THRESHOLD_VARIABLE, "").strip() if given is None else str(given)
    if stated and not (re.fullmatch("[0-9]{1,9}", stated) and int(stated) > 0):
        source = THRESHOLD_VARIABLE if given is None else "The threshold"
        raise InputError(f'{source} is "{stated}". Give a whole number of authors, from 1 to 999999999.')
    return int(stated or THRESHOLD)


def _opening(consensus: Consensus) -> Opening:
    candidate = consensus.candidate
    return Opening(
        comment=candidate.digest,
        host=candidate.host.digest,
        topic=candidate.host.title,
        position_a=candidate.host.claim,
        position_b=candidate.comment.text[:POSITION_LENGTH],
        evidence=list(candidate.citations),
        qualified_by=list(consensus.qualified_by),
        refuters=list(candidate.refuters),
        threshold=consensus.threshold,
        rounds=ROUNDS,
        commented_at=candidate.comment.created_at,
        opened_at=now(),
    )
