"""Seeded random laws, whose provisions and references are known by construction, and random damage to small ones.

`FUZZ_ROUNDS=20000 pytest tests/corpus/test_law_properties.py` is the longer fuzzing run.
"""

import os
import random
import re
import textwrap
from pathlib import Path

import pytest

import workbench
from workbench.corpus.languages.numerals import in_han, numerals_of
from workbench.corpus.languages.words import lexicon_with
from workbench.corpus.provision_citations import find_cited
from workbench.corpus.readers.flow import numeral
from workbench.corpus.segmentation.units import segment
from workbench.corpus.source import Content

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "150"))
SAMPLES = [
    path.read_text("utf-8")
    for path in sorted(Path(__file__).with_name("laws").iterdir())
    if path.suffix in (".md", ".txt")
]
#: A section's heading, a subsection's number, the unit's citation, a reference, and what makes it another law's.
STYLES = [
    ("Article {}\n\nBerths", "{}.", "{}({})", "Article {}({})", " of Directive 2000/59/EC"),
    ("§ {} Liegeplätze", "({})", "{}({})", "§ {} Abs. {}", " des Seegesetzes"),
    ("{} Berths", "({})", "{}({})", "section {}({})", " of the Boats Act 1990"),
    ("Artículo {}. Amarres.", "{}.", "{}.{}", "artículo {}.{}", " de la Ley 2/2011"),
    ("Art. {}.", "({})", "{}({})", "article {}, paragraphe {}", " de la loi du 3 mai 2001"),
]


@pytest.mark.parametrize("seed", range(30))
def test_a_random_law_gives_its_provisions_and_references_however_it_is_wrapped(seed, tmp_path):
    rng = random.Random(seed)
    heading, marker, citation, reference, foreign = STYLES[seed % len(STYLES)]
    sections = [
        number
        for count in range(1, rng.randint(4, 14))
        for number in (str(count), f"{count}A")[: rng.choice((1, 1, 2))]
    ]
    places = [(section, part) for section in sections for part in range(1, rng.randint(3, 5))]
    blocks, expected = [], set()
    for section, part in places:
        target, is_foreign = rng.choice([place for place in places if place != (section, part)]), rng.random() < 0.3
        words = "Boats " + "lie here " * rng.randint(1, 9) + "under " + reference.format(*target) + foreign * is_foreign
        blocks += [heading.format(section)] * (part == 1)
        blocks.append(textwrap.fill(f"{marker.format(part)} {words} until noon.", rng.choice((60, 72, 500))))
        expected.add(
            (f"law:{citation.format(section, part)}", () if is_foreign else (f"law:{citation.format(*target)}",))
        )
    (tmp_path / "law.txt").write_text("\n\n".join(blocks), encoding="utf-8")
    rules = [unit.citation for unit in workbench.units(tmp_path).units if unit.role == "rule"]
    assert rules == [citation.format(*place) for place in places]
    assert {(row["source"], tuple(row["targets"])) for row in workbench.links(tmp_path).to_json()} == expected


def test_a_number_has_one_key_in_every_script():
    numerals = numerals_of(lexicon_with())
    for number in range(1, 100):
        spellings = (str(number), numeral(number, "I"), f"第{in_han(number)}条", f"{number}.º")
        assert {numerals.key(spelling) for spelling in spellings} == {str(number)}
    assert [numerals.key(each) for each in ("一百零三", "一千二百六十", "vigésima primera", "1er")] == [
        "103",
        "1260",
        "21",
        "1",
    ]


def damaged(rng):
    tokens = re.findall(r"\w+|\W", rng.choice(SAMPLES))
    others = [
        *re.findall(r"\w+|\W", rng.choice(SAMPLES)),
        "\f",
        "\r",
        "\u200e",
        "٣",
        "²",
        "İ",
        "ſ",
        "9" * 30,
        "§§",
        "“",
    ]
    for _ in range(rng.choice((1, 5, 40, 200))):
        at = rng.randrange(len(tokens) + 1)
        tokens[at : at + rng.randrange(4)] = rng.choices(others, k=rng.randrange(3)) * rng.choice((1, 1, 1, 20))
    return "".join(tokens) + "."


def test_damaged_laws_are_still_tiled_and_linked(tmp_path):
    rng = random.Random(16)
    for _ in range(ROUNDS):
        text = damaged(rng)
        pages = text.split("\f")
        units = segment(Content(pages, document_id="d"))
        assert len({unit.unit_id for unit in units}) == len(units), text
        spans = sorted(span for unit in units for span in unit.spans)
        assert b"".join(pages[page - 1].encode()[a:b] for page, a, b in spans) == "".join(pages).encode(), text
        assert all(
            0 <= cited.start < cited.end <= len(text) for cited in find_cited(text, lexicon_with(), bare_numbers=True)
        )
        (tmp_path / "d.md").write_text(text, encoding="utf-8")
        assert all(
            bool(row["targets"]) == (row["status"] != "outside") for row in workbench.links(tmp_path).to_json()
        ), text
