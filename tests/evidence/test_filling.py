"""The room that hits and links leave, in a document that the segmenter cut."""

import orjson
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.evidence.corpora import FIRST, Corpus, gaps_of
from workbench.store.links import Link
from workbench.store.packages import Step
from workbench.store.snapshot import DOUBTFUL_ORDER

RULES = "\n\n".join(f"{number}. Every boat at berth {number} pays its dues." for number in range(1, 41))


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("filling")
    (folder / "sources").mkdir()
    (folder / "sources/h.txt").write_text(RULES + "\n")
    return Corpus(folder)


@pytest.fixture
def corpus(built):
    return built.link()


def link(source, target, kind="references", **more):
    return source, Link(kind, "paragraph", "resolved", target, (target,), **more)


def test_the_nearest_neighbours_fill_the_room_and_say_whose_they_are(corpus):
    package = corpus.ask("dues", ["h:20"], fill_units=4)
    assert package.record.unit_ids == ["h:20", "h:19", "h:21", "h:18", "h:22"]
    assert package.record.steps["h:19"] == Step("h:20", "neighbour", "machine-found")
    assert package.units[1]["rationale"] == "Near h:20."


def test_a_further_hit_keeps_its_rank_and_is_no_omission_where_it_has_no_room(corpus):
    record = corpus.ask("dues", ["h:20", "h:35"], candidates=1, fill_units=1).record
    assert (record.unit_ids, record.ranks) == (["h:20", "h:35"], [1, 2])
    record = corpus.ask("dues", ["h:20", "h:35"], candidates=1, budget=600).record
    assert (record.unit_ids, record.omissions) == (["h:20"], [])


def test_a_neighbour_brings_its_update_and_not_its_references(corpus):
    corpus.link(link("h:19", "h:2", "update"), link("h:19", "h:3"))
    assert corpus.ask("dues", ["h:20"], fill_units=1).record.unit_ids == ["h:20", "h:19", "h:2"]


def test_a_unit_that_a_review_found_off_the_point_does_not_come_back_as_a_neighbour(corpus):
    corpus.link(link("h:20", "h:21", scope_mismatch=True))
    assert "h:21" not in corpus.ask("dues", ["h:20"]).record.unit_ids


@pytest.mark.parametrize("off", [{"fill_units": 0}, {"closure_depth": 0}, {"stages": FIRST}])
def test_filling_can_be_turned_off(corpus, off):
    assert corpus.ask("dues", ["h:20", "h:35"], candidates=1, **off).record.unit_ids == ["h:20"]


@given(st.integers(256, 6000), st.lists(st.integers(1, 40), unique=True, max_size=8))
def test_filling_only_adds_to_a_package_and_keeps_the_budget(built, budget, numbers):
    corpus, hits = built.link(link("h:19", "h:2", "update"), link("h:5", "h:30")), [f"h:{n}" for n in numbers]
    bare, full = (corpus.ask("dues", hits, budget=budget, candidates=4, fill_units=n) for n in (0, 24))
    assert full.record.unit_ids[: len(bare.units)] == bare.record.unit_ids
    assert full.record.bytes == len(orjson.dumps(full.to_json())) < budget


def test_a_doubtful_reading_order_is_a_gap(corpus, monkeypatch):
    flags = [[DOUBTFUL_ORDER] if unit_id == "h:20" else [] for unit_id in corpus.snapshot.unit_ids]
    monkeypatch.setitem(corpus.snapshot._columns, "flags", flags)
    assert [gap.subject for gap in gaps_of(corpus.ask("dues", ["h:20"]), "doubtful-order")] == ["h:20"]
    assert not gaps_of(corpus.ask("dues", ["h:20"], stages=FIRST), "doubtful-order")
