"""Rewrapping, renumbering and moving paragraphs never loses a unit's words, and changing one word or figure does."""

import random
import textwrap

import pytest

from workbench.corpus.build import build_snapshot
from workbench.corpus.counterparts import Counterparts
from workbench.corpus.quotes import Quotes
from workbench.store.store import PendingStore

WORDS = ["the", "a", "holder", "shall", "may", "not", "pay", "self-employed", "within", "days", "14", "30", "2.5"]


@pytest.fixture
def compared(tmp_path):
    def compare(old, new, suffix="txt"):
        snapshots = []
        for texts in (old, new):
            files = {
                tmp_path / f"{name}.{suffix}": text
                for name, text in ({"law": texts} if isinstance(texts, str) else texts).items()
            }
            for path, text in files.items():
                path.write_text(text, encoding="utf-8")
            snapshots.append(build_snapshot(PendingStore(), list(files)))
        return Counterparts(*snapshots)

    return compare


def law(paragraphs, width=200):
    wrapped = (
        textwrap.fill(f"{number}. {text}", width, subsequent_indent="   ") for number, text in enumerate(paragraphs, 1)
    )
    return "\n\n".join(wrapped) + "\n"


def outcomes(units):
    matches = map(units.match, range(len(units.old)))
    return [(state, *(units.new.unit_ids[each] for each in positions)) for state, positions in matches]


@pytest.mark.parametrize("seed", range(25))
def test_layout_and_order_lose_nothing_and_one_changed_word_is_never_the_same(compared, seed):
    chance = random.Random(seed)
    old = [["Each", *chance.choices(WORDS, k=chance.randint(12, 40)), "applies."] for _ in range(12)]
    new, edited = [list(words) for words in old], set(chance.sample(range(12), 4))
    for index in edited:
        at = chance.randrange(1, len(new[index]) - 1)
        other = chance.choice([word for word in WORDS if word != new[index][at]])
        new[index][at : at + 1] = chance.choice([[other], [], [other, new[index][at]]])
    order = chance.sample(range(12), 12)
    units = compared(law(map(" ".join, old)), law([" ".join(new[index]) for index in order], chance.randint(40, 90)))
    expected = [("changed" if index in edited else "same", f"law:{order.index(index) + 1}") for index in range(12)]
    assert outcomes(units) == expected
    for index, words in enumerate(old):
        place = units.place(Quotes(units.old).find(" ".join(words))[0], [index])
        assert place == ([] if index in edited else Quotes(units.new).find(" ".join(words))[0])


@pytest.mark.parametrize(
    ("old", "new", "state"),
    [
        ("See **the [rules](/a)** now.", "See _the [rules](https://example.org/b)_ <!-- x --> now.", "same"),
        ('Keep:\n\n- "one" log\n- 2 maps', "Keep:\n\n* “one” log\n* 2 maps", "same"),
        ("Pay the fee.\n1985, c. 2, s. 3", "Pay the fee.\n1985, c. 2, s. 3; 2023, c. 26, s. 301", "same"),
        ("Pay under 1985, c. 2, s. 3", "Pay under 1985, c. 2, s. 4", "changed"),
        ("Wait 1-2 days.", "Wait 12 days.", "changed"),
        ("Store it at -5 degrees.", "Store it at 5 degrees.", "changed"),
        ("The master must re-sign.", "The master must resign.", "changed"),
        ("Dogs are allowed.", "Dogs are allowed. This does not hold in May.", "changed"),
        ("Rule 1 applies to boats.", "Rule 2 applies to boats.", "changed"),
    ],
)
def test_what_counts_as_a_change(compared, old, new, state):
    units = compared(*(f"# Fees\n\n{text}\n\n# Other\n\nNothing else.\n" for text in (old, new)), "md")
    assert {units.match(at).state for at in range(1, len(units.old) - 2)} == {state}


def test_a_copy_elsewhere_does_not_stand_in_for_a_changed_or_removed_paragraph(compared):
    rules = ["Boats need a permit.", "No fee is due.", "Cars need a ticket.", "No fee is due.", "Bicycles are free."]
    units = compared(law(rules), law([rules[0], "A fee is due.", *rules[2:4]]))
    assert outcomes(units)[1:] == [("changed", "law:2"), ("same", "law:3"), ("same", "law:4"), ("gone",)]


def test_a_quotation_is_not_found_within_a_longer_figure(compared):
    units = compared(*(law([f"The fee is {fee} euros.", "It is due.", "Pay it."]) for fee in ("13", "13.5")))
    assert units.place(Quotes(units.old).find("The fee is 13")[0], [0]) == []


def test_words_are_followed_into_another_cut_and_another_document(compared):
    first, second, third = "Every boat needs a permit from the master of the harbour.", "Dogs stay at home.", "Pay now."
    joined = compared(f"# A\n\n{first}\n\n# B\n\n{second}\n", f"# A\n\n{first} B {second}\n", "md")
    assert {joined.match(at) for at in (1, 3)} == {("same", (1,))}
    moved = compared(
        {"a": law([second, third, first]), "b": law([third])}, {"a": law([second, third]), "b": law([third, first])}
    )
    assert moved.new.text(moved.match(2).positions[0]).strip().endswith(first)
