"""Taking a turn in a debate, and closing it."""

from collections.abc import Sequence

from workbench.debates.artifacts import Artifact, ArtifactLike, Artifacts
from workbench.debates.citable import SeenFrom, StudyIndex
from workbench.debates.citations import find_citations
from workbench.debates.debate import Debate, find_debate
from workbench.debates.facts import gather_facts
from workbench.debates.transcript import Transcript, last_turn
from workbench.debates.wording import checked_author, checked_text, one_of
from workbench.errors import InputError
from workbench.store.debates import SEATS, VERDICTS, Citation, LinkedCorrection, Turn
from workbench.store.records import now
from workbench.store.study import StudyLike, open_study


def speak(
    debate: str,
    text: str,
    *,
    author: str,
    seat: str | None = None,
    cite: Sequence[str] = (),
    by_model: bool = False,
    model_call: str | None = None,
    resolve: bool = False,
    study: StudyLike = None,
) -> Transcript:
    """Adds the next turn to a debate.

    Args:
        debate: The debate's id, or that of the comment that opened it.
        text: The words. PMIDs, DOIs, UUIDs, unit ids and digests in them count as citations.
        author: Who writes this.
        seat: The seat that you mean to speak for. If the turn has meanwhile passed to another, it is refused.
        cite: Citations besides those in the text.
        by_model: A model wrote the text, and `author` is its name.
        model_call: The digest of the stored call that wrote it, as `model_speaks` gives it.
        resolve: Continue from every branch, where two clones of the study have each added a turn.
        study: The study's folder. By default the one that holds the current folder.

    >>> run = workbench.open_run()
    >>> _ = workbench.comment(run, author="Ada", text="q05 is mislabelled: see PMID:123", label="refutation")
    >>> [debate_id] = workbench.run_once().debate_ids
    >>> workbench.speak(debate_id, "The label follows the memo.", author="Ben").debate.next_seat
    'Skeptic'
    """
    author, text = checked_author(author), checked_text(text)
    artifacts = Artifacts(open_study(study))
    with artifacts.study.store.lock():
        found = _open_debate(debate, artifacts, resolve)
        if found.next_seat is None:
            raise InputError("No turn is left in this debate. The Synthesizer closes it: `workbench debates close`.")
        if seat is not None and (asked := one_of(seat, SEATS, "seat")) != found.next_seat:
            raise InputError(f"It is the {found.next_seat}'s turn, not the {asked}'s. The order is {', '.join(SEATS)}.")
        citations = _citations(text, cite, found, artifacts)
        turn = Turn(
            comment=found.opening.comment,
            parents=sorted(found.heads),
            round=found.round,
            seat=found.next_seat,
            author=author,
            written_by="model" if by_model or model_call else "person",
            model_call=model_call,
            text=text,
            citations=citations,
            facts=gather_facts(found, artifacts, citations) if found.next_seat == "Expert" else None,
            spoken_at=now(),
        )
        return _append(found, turn, artifacts)


def close(
    debate: str,
    verdict: str,
    text: str,
    *,
    author: str,
    reanalysis: ArtifactLike | None = None,
    cite: Sequence[str] = (),
    resolve: bool = False,
    study: StudyLike = None,
) -> Transcript:
    """Ends a debate with the Synthesizer's verdict on the claim. A person gives it, once the Expert has spoken.

    Args:
        debate: The debate's id, or that of the comment that opened it.
        verdict: "upheld", "refuted", "corrected" or "unresolved".
        text: The reasons for the verdict.
        author: Who writes this.
        reanalysis: For "corrected", the reanalysis that has the corrected result. The verdict links to it and its
            manifests.
        cite: Citations besides those in the text.
        resolve: Continue from every branch, where two clones of the study have each added a turn.
        study: The study's folder. By default the one that holds the current folder.

    >>> run = workbench.open_run()
    >>> _ = workbench.comment(run, author="Ada", text="q05 is mislabelled: see PMID:123", label="refutation")
    >>> [debate_id] = workbench.run_once().debate_ids
    >>> for author in ("Ben", "Ada", "Cy"):
    ...     _ = workbench.speak(debate_id, "I have read the memo.", author=author)
    >>> workbench.close_debate(debate_id, "upheld", "The label is right.", author="Di").debate.verdict
    'upheld'
    """
    author, text, outcome = checked_author(author), checked_text(text), one_of(verdict, VERDICTS, "verdict")
    if outcome == "corrected" and reanalysis is None:
        raise InputError(
            "A correction needs its reanalysis. Replace the manifest, run `reanalyse`, and give --reanalysis."
        )
    if outcome != "corrected" and reanalysis is not None:
        raise InputError(f'--reanalysis goes with the verdict "corrected", not "{outcome}". Cite it with --cite.')
    artifacts = Artifacts(open_study(study))
    with artifacts.study.store.lock():
        found = _open_debate(debate, artifacts, resolve)
        if not found.can_close:
            raise InputError(f"It is the {found.next_seat}'s turn. The Synthesizer closes once the Expert has spoken.")
        host = artifacts.get(found.opening.host)
        turn = Turn(
            comment=found.opening.comment,
            parents=sorted(found.heads),
            round=max(earlier.round for earlier in found.turns.values()),
            seat="Synthesizer",
            author=author,
            written_by="person",
            text=text,
            citations=_citations(text, cite, found, artifacts),
            verdict=outcome,
            correction=None if reanalysis is None else _correction(host, artifacts.find(reanalysis)),
            spoken_at=now(),
        )
        return _append(found, turn, artifacts)


def _open_debate(name: str, artifacts: Artifacts, resolve: bool) -> Debate:
    found = find_debate(artifacts.study.store, name)
    if found.closing:
        raise InputError(f"This debate was closed as {found.verdict}. A new refutation can open another.")
    if found.forked and not resolve:
        raise InputError(
            f"This debate has {len(found.heads)} last turns, as after a git merge. Read them with "
            "`workbench debates show`, then give --resolve to continue from all of them."
        )
    return found


def _append(debate: Debate, turn: Turn, artifacts: Artifacts) -> Transcript:
    digest = artifacts.study.store.append(turn)
    return last_turn(Debate(debate.opening, {**debate.turns, digest: turn}), artifacts)


def _citations(text: str, cite: Sequence[str], debate: Debate, artifacts: Artifacts) -> list[Citation]:
    study = SeenFrom(StudyIndex(artifacts), artifacts.get(debate.opening.host))
    citations = find_citations(text, study)
    for stated in cite:
        found = find_citations(f"unit {checked_text(stated, 'citation')}", study)
        if not found:
            raise InputError(f'"{stated}" is not a citation. Give a PMID:123, a DOI, a UUID, a digest or a unit id.')
        citations += found
    return list(dict.fromkeys(citations))


def _correction(host: Artifact, again: Artifact) -> LinkedCorrection:
    """Refuses a reanalysis of something else, and one that rests on the very manifests that were disputed."""
    if again.run is None or again.analysis is None or again.run.seal_digest == again.digest:
        raise InputError(f"{again.title} is not a reanalysis. `workbench reanalyse RUN` makes one.")
    record = again.run.record
    debated = host.run.seal_digest if host.run else host.digest
    # A proposal is tied to no run, so any reanalysis may answer it.
    if host.type != "analysis_proposal" and debated not in (again.run.seal_digest, record.protocol_digest):
        raise InputError(f"{again.title} does not reanalyse what is debated: {host.title}.")
    disputed = {binding.lineage_id: binding.version for binding in (host.analysis or record.analysis).bindings}
    replaced = [bound.digest for bound in again.analysis.bindings if bound.version > disputed.get(bound.lineage_id, 0)]
    if not replaced:
        raise InputError(f"{again.title} binds no replacement manifest. Replace one, and reanalyse again.")
    return LinkedCorrection(manifests=replaced, reanalysis=again.digest)
