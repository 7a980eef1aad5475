"""Whether a run's questions were held out, and what had seen them before."""

from typing import Literal

from workbench.display import plural
from workbench.store.records import Model


class NearDuplicate(Model):
    question_id: str
    #: The question that it resembles: a cohort and an id, or how it was seen.
    resembles: str
    #: Cosine similarity, in hundredths.
    similarity: int


class Exposure(Model):
    claimed: Literal["development", "held-out"]
    status: Literal["held-out", "exposed"]
    #: Why the questions are exposed, in whole sentences; empty where they are held out.
    reasons: list[str]
    #: These two are looked for only where the protocol claims `held-out`.
    seen_questions: list[str]
    near_duplicates: list[NearDuplicate]
    #: Those that came before this run and share a question with it. Failed runs count.
    earlier_versions: int
    earlier_runs: int

    @property
    def held_out(self) -> bool:
        return self.status == "held-out"

    def sentences(self) -> list[str]:
        """All of this in words, for a brief or a terminal."""
        status = "held out" if self.held_out else "exposed: they may have influenced the arms"
        said = [f"The questions are {status}.", *self.reasons]
        if self.near_duplicates:
            first = self.near_duplicates[0]
            said.append(
                "Flagged as near-duplicates of development questions, since new wording alone holds nothing out: "
                f'{plural(len(self.near_duplicates), "question")}, such as "{first.question_id}" ({first.resembles}).'
            )
        if not (self.earlier_versions or self.earlier_runs):
            return [*said, "No protocol version or run came before this run on these questions."]
        before = f"{plural(self.earlier_versions, 'protocol version')} and {plural(self.earlier_runs, 'run')}"
        return [*said, f"{before} came before this run on these questions."]
