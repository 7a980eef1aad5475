"""How often near-duplicates are flagged: `python benchmarks/near_duplicates.py`. It reads `WORKBENCH_DATA`."""

import os
from pathlib import Path

from workbench.lineage.identity import normalise
from workbench.protocol.near_duplicates import near_duplicates
from workbench.protocol.question_files import read_questions
from workbench.study.scaffold import SAMPLE

#: The sample's first ten questions, lightly edited and then rewritten. A model wrote both, after the threshold was set.
REWORDED = {
    "q01": (
        "Does Hearth Allowance stop if I live on my own and go into hospital for 2 months?",
        "What happens to a single person's heating benefit during an eight-week stay on a ward?",
    ),
    "q02": (
        "I was too poorly to fill in forms in the autumn, can heating money be backdated?",
        "Illness kept me from applying until winter. Is a late claim paid from an earlier date?",
    ),
    "q03": (
        "Is it too soon to apply for Hearth Allowance after moving to Tolm 3 months ago?",
        "How long must newcomers have lived on the islands before they qualify?",
    ),
    "q04": (
        "My father has dementia and cannot do paperwork. May I handle the claim for him?",
        "Who may act for a parent who has lost mental capacity?",
    ),
    "q05": (
        "For how long is Hearth Allowance kept while off the islands for planned surgery?",
        "What is the limit on absence for scheduled treatment on the mainland?",
    ),
    "q06": ("Is a fishing boat counted as savings?", "Is a working vessel treated as capital?"),
    "q07": (
        "Do small payments for lifeboat crew count as income?",
        "Must a rescue volunteer declare the money received for call-outs?",
    ),
    "q08": ("I think they were wrong to turn me down. What can I do?", "How do I challenge a refusal?"),
    "q09": (
        "Can I get Hearth Allowance when my rent includes heating?",
        "Is a tenant eligible where the landlord pays for fuel?",
    ),
    "q10": (
        "Can we get help heating the houseboat we live on all year round?",
        "Does a moored barge count as a home for the fuel payment?",
    ),
}


def wordings(path: Path) -> dict[str, str]:
    return {row["occurrence_id"]: normalise(row["text"]) for row in read_questions(path).entries.rows()}


def row(name: str, questions: dict[str, str], seen: list[str]) -> str:
    return f"| {name} | {len(near_duplicates(questions, dict.fromkeys(seen, ''))):,} of {len(questions):,} |"


def main() -> None:
    print("| Questions | Flagged |\n|---|---|")
    sample = list(wordings(SAMPLE / "data" / "questions.csv").values())
    for index, name in enumerate(("lightly edited", "rewritten in other words")):
        print(row(f"Sample, {name}", {key: normalise(texts[index]) for key, texts in REWORDED.items()}, sample))
    data = Path(os.environ.get("WORKBENCH_DATA", "../shared/data"))
    for name in ("dwp/questions.csv", "obliqa/queries.jsonl"):
        questions = list(wordings(data / name).items())
        print(row(f"{name}, every other one against the rest", dict(questions[::2]), [q for _, q in questions[1::2]]))


if __name__ == "__main__":
    main()
