"""Cards, questions and judgments by a real model. It needs the dwp and people/orsharc data, and a server:

    .ci/model-server python benchmarks/model_tasks.py FOLDER

FOLDER keeps the calls and what was written, so the same command resumes. docs/models.md has the method and figures.
"""

import os
import random
import sys
from collections import Counter
from pathlib import Path

from sklearn.metrics import cohen_kappa_score

from workbench.cards.generate import Generation, generate_cards
from workbench.corpus.build import build_snapshot
from workbench.judging.blind import BlindUnit, blind_unit
from workbench.judging.first_pass import doubt_of, judgment_input, judgment_task
from workbench.models.client import Client
from workbench.models.endpoint import Endpoint
from workbench.questions.checks import Wording
from workbench.questions.generate import GeneratedQuestions, generate_questions
from workbench.store.store import PendingStore
from workbench.store.study import Study
from workbench.tables.columns import QUESTION_ID, QUESTION_TEXT, UNIT_ID
from workbench.tables.reader import read_table

DATA = Path(os.environ.get("WORKBENCH_DATA", "../shared/data"))
SOURCES, CATALOGUE, PEOPLE = DATA / "dwp/sources", DATA / "dwp/documents.csv", DATA / "people/orsharc"
UNITS, TARGET, PAIRS = 30, 21, 100
#: The top of a pool's default scale, and its default depth.
TOP_GRADE, DEPTH = 2, 10


def people_pairs(seed: int) -> list[tuple[BlindUnit, bool]]:
    """For each drawn question, the snippet that people wrote it for, and one of the ten that share most of its terms.

    People labelled only the first. The other counts as not relevant, as it does when the collection is scored.
    """
    snapshot, wording = build_snapshot(PendingStore(), [PEOPLE / "corpus.jsonl"], None), Wording("english")
    asked = read_table(PEOPLE / "questions.csv", [QUESTION_ID, QUESTION_TEXT])
    answers = {
        row["question_id"]: row["unit_id"] for row in read_table(PEOPLE / "judgments.csv", [QUESTION_ID, UNIT_ID])
    }
    terms = {unit_id: wording.terms(snapshot.text(position)) for unit_id, position in snapshot.positions.items()}
    lots, pairs = random.Random(seed), []
    for row in lots.sample(asked, PAIRS // 2):
        key, own = row["question_id"], wording.terms(row["text"])
        others = sorted((-len(own & theirs), unit_id) for unit_id, theirs in terms.items() if unit_id != answers[key])
        for unit_id, relevant in ((answers[key], True), (lots.choice(others[:DEPTH])[1], False)):
            pairs.append((blind_unit(snapshot, (key, unit_id), row["text"], {}), relevant))
    return pairs


def cards(endpoint: Endpoint, folder: Path) -> str:
    made = generate_cards(SOURCES, endpoint, folder / "cards.csv", catalogue=CATALOGUE, sample=UNITS, study=folder)
    assert isinstance(made, Generation) and made.usage.answered, made
    fields = f"{made.fields} fields kept, rejected {dict(made.rejected_fields)}, failed {made.usage.failures}"
    return f"| Units of {UNITS} with a card that passes | {made.cards}; {fields} | at least {TARGET} |"


def questions(endpoint: Endpoint, folder: Path) -> str:
    files = folder / "questions.csv", folder / "judgments.csv"
    made = generate_questions(SOURCES, endpoint, *files, catalogue=CATALOGUE, count=UNITS, study=folder)
    assert isinstance(made, GeneratedQuestions) and made.usage.answered, made
    rest = f"rejected {dict(Counter(each.reason for each in made.rejected))}"
    rest += f", shared wording {made.to_json()['shared_wording']}"
    return f"| Units of {UNITS} with a question that passes | {made.kept}; {rest} | at least {TARGET} |"


def judgments(endpoint: Endpoint, folder: Path) -> str:
    pairs, wording = people_pairs(endpoint.seed), Wording("english")
    inputs = [judgment_input(unit) for unit, _ in pairs]
    replies = Client(endpoint, Study(folder).store).ask(judgment_task(TOP_GRADE), inputs)
    graded = [
        (relevant, reply.value.grade > 0)
        for (unit, relevant), reply in zip(pairs, replies, strict=True)
        if reply.value and not doubt_of(reply.value, unit, TOP_GRADE)
    ]
    counts, kappa = Counter(graded), cohen_kappa_score(*zip(*graded, strict=True))
    # The rival without a model: the half of the pairs that share most of the question's terms is called relevant.
    by_terms = sorted(pairs, key=lambda pair: (wording.shared(pair[0].question, pair[0].text), pair[0].unit_id))
    return (
        f"| Pairs of {PAIRS} on which the model agrees with people | {counts[True, True] + counts[False, False]}; "
        f"kappa {kappa:.2f}; it calls {counts[True, True]} of the relevant and {counts[False, True]} of the others "
        f"relevant; {PAIRS - len(graded)} not sure or failed | |\n"
        f"| The same by shared terms alone | {2 * sum(relevant for _, relevant in by_terms[PAIRS // 2 :])} | |"
    )


def main(folder: Path) -> None:
    (folder / "protocols").mkdir(parents=True, exist_ok=True)
    served = os.environ["WORKBENCH_TEST_ENDPOINT"], os.environ["WORKBENCH_TEST_MODEL"]
    endpoint = Endpoint(*served, workers=1, timeout=7200, retries=0)
    print("| Measure | Measured | Target |\n|---|---|---|")
    for measure in (questions, cards, judgments):
        print(measure(endpoint, folder), flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
