"""A frozen protocol, opened for use. Everything is read from the store, when first needed."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, partial

from workbench.corpus.catalogue import catalogue_notices
from workbench.corpus.quotes import fold
from workbench.errors import CheckError, did_you_mean
from workbench.evaluation import decision
from workbench.evaluation import stages as evaluation_stages
from workbench.evaluation.analyse import Row, analyse
from workbench.evaluation.judgments import LabelEntry, judge_units, labelled_text, labels_of, questions_of
from workbench.evaluation.scoring import Scorer
from workbench.evaluation.span_measures import deepest_budget
from workbench.evaluation.usability import MANY, judgment_warnings
from workbench.evidence import settings, stages
from workbench.lineage.history import later_versions
from workbench.protocol.editions import derive_period_later, edition_notices, stray_labels
from workbench.protocol.groups import question_groups
from workbench.protocol.retriever import Retriever, open_collection
from workbench.ranking import analyzers
from workbench.ranking.arms import arm_notices
from workbench.ranking.periods import Periods
from workbench.store.analysis import Analysis
from workbench.store.arms import Ranking
from workbench.store.carries import Carry
from workbench.store.catalogue import load_catalogue
from workbench.store.editions import Editions, load_editions
from workbench.store.packages import PackageRecord
from workbench.store.protocols import FrozenProtocol
from workbench.store.questions import Judgment, Lead, Question
from workbench.store.snapshot import Snapshot
from workbench.store.store import Store
from workbench.store.views import Binding, Extent, JudgmentReport

#: The version of each stage that a protocol is frozen with. Versions count from 1, and each keeps its behaviour.
STAGES = analyzers.STAGES | stages.STAGES | evaluation_stages.STAGES


class OpenProtocol:
    """For a reanalysis, `bindings` are other versions of the questions and then of the judgments.

    `labelled_by` and `extent` describe those judgments, where the protocol has none of its own.
    """

    def __init__(
        self,
        store: Store,
        digest: str,
        bindings: Sequence[Binding] = (),
        labelled_by: str | None = None,
        extent: Extent = "start",
    ) -> None:
        self.store = store
        self.digest = digest
        self.frozen = store.record(FrozenProtocol, digest)
        self.bindings = list(bindings or self.frozen.bindings)
        self.labelled_by = self.frozen.judgments.labelled_by if self.frozen.judgments else labelled_by
        self.extent = self.frozen.extent if self.frozen.judgments else extent

    @property
    def unknown_stages(self) -> dict[str, int]:
        """The stages that were frozen at a version from a later release."""
        return {name: version for name, version in self.frozen.stages.items() if version > STAGES.get(name, 0)}

    @cached_property
    def snapshot(self) -> Snapshot:
        return Snapshot(self.store, self.frozen.corpus.snapshot)

    @cached_property
    def retriever(self) -> Retriever:
        self._require_stages(self.frozen.stages)
        frozen = self.frozen
        evidence = settings.EvidenceSettings.from_stored(frozen.evidence, "The frozen [evidence]")
        collection, periods = open_collection(self.snapshot, frozen.corpus, frozen.stages), None
        if self.editions:
            catalogue = load_catalogue(self.store, frozen.corpus.catalogue)
            derive = partial(derive_period_later, self.snapshot, catalogue, self.editions, frozen.inputs)
            periods = Periods(collection, self.editions, derive)
        return Retriever(
            collection,
            frozen.corpus,
            frozen.arms,
            evidence,
            frozen.candidates,
            frozen.package_bytes,
            frozen.stages,
            frozen.ignore_identical_ids,
            periods,
        )

    @cached_property
    def editions(self) -> Editions | None:
        return load_editions(self.store, self.frozen.corpus.editions)

    @cached_property
    def rule(self) -> decision.DecisionRule:
        return decision.DecisionRule.from_stored(self.frozen.decision, "The frozen [decision]")

    @cached_property
    def questions(self) -> list[Question]:
        return questions_of(self.store, self.bindings[0])

    @cached_property
    def question_columns(self) -> dict[str, dict[str, str]]:
        """By question id, the filled cells of the other columns that the questions' file had."""
        digest = self.frozen.questions.columns
        return self.store.get_json(digest, "columns of questions") if digest else {}

    @cached_property
    def group_columns(self) -> dict[str, dict[str, str]]:
        """The part of `question_columns` that `group_by` needs. It can be read without the source text."""
        digest = self.frozen.questions.groups
        return self.store.get_json(digest, "groups of questions") if digest else self.question_columns

    @cached_property
    def groups(self) -> dict[str, str] | None:
        """By question id, the group of each that is in one. `None` without `group_by`."""
        column = self.rule.group_by
        return question_groups(column, self.questions, self.group_columns) if column else None

    @cached_property
    def budget(self) -> int:
        """The bytes that a ranking must hold for the measures."""
        return deepest_budget([*self.frozen.measures, self.rule.measure])

    @cached_property
    def leads(self) -> list[Lead]:
        digest = self.frozen.questions.leads
        return [Lead(**lead) for lead in self.store.get_json(digest, "leads")] if digest else []

    @property
    def judgments(self) -> list[Judgment]:
        return self._resolved[0]

    @property
    def judgment_report(self) -> JudgmentReport:
        return self._resolved[1]

    @cached_property
    def scorer(self) -> Scorer:
        labelled = partial(labelled_text, self._labels, self.snapshot, self.extent)
        scorer: type[Scorer] = evaluation_stages.REGISTRY.get("measures", self.frozen.stages["measures"])
        candidates = self.frozen.candidates
        return scorer(self.questions, self.judgments, labelled, self.leads, self.snapshot, candidates, self.groups)

    def analyse(
        self, rankings: Sequence[Ranking], packages: Sequence[PackageRecord], *, held_out: bool
    ) -> tuple[Analysis, list[Row]]:
        """The analysis under these manifests, and the lines of its `measures.jsonl`."""
        model_labelled = self.judgment_report.model_labelled(self.labelled_by)
        return analyse(
            self.scorer,
            bindings=self.bindings,
            arms=self.frozen.arms,
            rankings=rankings,
            packages=packages,
            measures=self.frozen.measures,
            rule=self.rule,
            provisional=decision.provisional_reasons(held_out=held_out, model_labelled=model_labelled),
            warnings=self._warnings(),
            semantic_cards=self.frozen.corpus.semantic_cards is not None,
            stages=self.frozen.stages,
        )

    def _warnings(self) -> list[str]:
        """What is said beside the means: that many positive judgments cannot be earned."""
        found = list(judgment_warnings(self.judgments, self.snapshot))
        if self.editions:
            found += stray_labels(self.editions, self.snapshot, self.questions, self.judgments, MANY)
        return found

    def notices(self) -> list[str]:
        """Whole sentences on what freezing could not use as it was given."""
        cards = self.retriever.collection.semantic
        return [
            *catalogue_notices(load_catalogue(self.store, self.frozen.corpus.catalogue), self.snapshot),
            *(edition_notices(self.editions, self.snapshot, self.questions, self.judgments) if self.editions else ()),
            *self.judgment_report.notices(),
            *judgment_warnings(self.judgments, self.snapshot),
            *self._stray_leads(),
            *self._self_matches(),
            *([cards.report.summary()] if cards else ()),
            *arm_notices(self.store, self.frozen.arms),
        ]

    def _self_matches(self) -> Iterator[str]:
        """Ids may agree by chance, as numbers do. A question is itself a passage only if the words agree too."""
        units = {key: self.snapshot.positions[key] for key, _, _ in self.questions if key in self.snapshot.positions}
        asked = [(key, fold(text)) for key, text, _ in self.questions if key in units and text]
        same = [key for key, words in asked if words in fold(self.snapshot.text(units[key]))]
        if same and not self.frozen.ignore_identical_ids:
            yield (
                f"{len(same):,} of {len(self.questions):,} questions are also units of the corpus, under the same id "
                f'(first: "{same[0]}"), and will find themselves. BEIR drops such a hit: to do so, set '
                "ignore_identical_ids = true under [questions]."
            )

    def _stray_leads(self) -> Iterator[str]:
        asked = {question.question_id for question in self.questions}
        if stray := [lead.question_id for lead in self.leads if lead.question_id not in asked]:
            yield (
                f"{len(stray):,} of {len(self.leads):,} leads name an unknown question, and are not counted. "
                f'The first: "{stray[0]}".{did_you_mean(stray[0], sorted(asked))}'
            )

    def _require_stages(self, names: Iterable[str]) -> None:
        for name in names:
            if version := self.unknown_stages.get(name):
                raise CheckError(f"The protocol needs version {version} of {name}, which this release lacks. Upgrade.")

    @cached_property
    def _resolved(self) -> tuple[list[Judgment], JudgmentReport]:
        return judge_units(self._labels, self.questions, self.snapshot, self.extent)

    @cached_property
    def _labels(self) -> list[LabelEntry]:
        binding = self.bindings[1] if len(self.bindings) > 1 else None
        return labels_of(self.store, binding, self.frozen.judgments.binding if self.frozen.judgments else None)


def outdated_pins(store: Store, frozen: FrozenProtocol) -> Iterator[str]:
    """A sentence for each manifest that has been corrected since the protocol pinned it."""
    carried = {carry.regime for carry in store.records(Carry).values()}
    for binding in frozen.bindings:
        if later := [
            each for each in later_versions(store, binding) if each.manifest.regime not in carried - {binding.regime}
        ]:
            yield (
                f'This protocol pins version {binding.version} of "{binding.cohort}", which version '
                f"{later[-1].manifest.version} has replaced. `workbench reanalyse` scores a run under the correction."
            )
