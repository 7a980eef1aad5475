import hashlib

import orjson
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.evidence.corpora import FIRST, gaps_of, passages
from workbench.errors import CheckError, InputError
from workbench.evidence.hydration import hydrate_unit
from workbench.evidence.reads import read_part
from workbench.evidence.settings import MIN_PACKAGE_BYTES
from workbench.store.links import Link
from workbench.store.packages import Gap, Line, Omission, PackageRecord, Step, Superseded
from workbench.store.snapshot import Snapshot, SnapshotIndex
from workbench.store.store import Store, object_file

TEXTS = {
    "m:1": "A ferry fare is refunded.",
    "m:2": 'A ferry ticket says "return", costs €9\tand\x01is kept.\n' * 12,
    "m:3": "A ferry timetable: 船の時刻表 \\ é\n" * 400,
    "m:4": "A ferry may be late.",
    "m:5": "Storms suspend sailings.",
    "m:6": "Harbours close at dusk.",
    "m:7": "Pilots carry licences.",
    "m:8": "",
}


def link(source, target, kind="references", **more):
    return source, Link(kind, "paragraph", "resolved", target, (target,), **more)


@pytest.fixture
def corpus(tmp_path):
    return passages(tmp_path, TEXTS).link()


@pytest.fixture(scope="module")
def linked(tmp_path_factory):
    outside = "m:1", Link("references", "paragraph", "outside", "Rule “9”")
    links = link("m:1", "m:5", "update"), link("m:5", "m:6"), link("m:2", "m:4"), link("m:4", "m:7"), outside
    return passages(tmp_path_factory.mktemp("linked"), TEXTS).link(*links)


@given(st.integers(MIN_PACKAGE_BYTES, 3000) | st.integers(3000, 30_000), st.text(max_size=200), st.booleans())
def test_the_budget_is_exact_units_are_whole_or_marked_and_every_hit_is_accounted_for(linked, budget, words, supply):
    supplied = {"m:1": Line("Says that a ferry fare is refunded.", "model")} if supply else None
    package = linked.ask(f"ferry {words}", ["m:3", "m:2", "m:1", "m:4"], supplied, budget=budget)
    record, delivered = package.record, package.to_json()
    assert record.bytes == len(orjson.dumps(delivered)) < budget
    texts = {unit_id: TEXTS[unit_id].encode() for unit_id in record.unit_ids}
    texts |= {unit_id: texts[unit_id][start:end] for unit_id, (_, start, end) in record.parts.items()}
    assert [unit["text"].encode() for unit in delivered["units"]] == list(texts.values())
    assert [unit["unit_id"] for unit in delivered["units"] if "partial" in unit] == list(record.parts)
    assert record.source_bytes == sum(map(len, texts.values()))
    accounted = [*record.unit_ids, *(omission.unit_id for omission in record.omissions)]
    assert [accounted.count(hit) for hit in ("m:1", "m:2", "m:3", "m:4")] == [1] * 4
    assert (delivered["omission_count"], delivered["gap_count"]) == (len(record.omissions), len(record.gaps))
    stored = PackageRecord.from_json(orjson.loads(orjson.dumps(record.to_json())))
    assert linked.packer(budget).hydrate(stored).to_json() == delivered


@pytest.mark.parametrize("budget", [MIN_PACKAGE_BYTES, 1500])
def test_a_very_long_question_cannot_break_the_budget(corpus, budget):
    package = corpus.ask("ferry " + " ".join(f"q{n}{'z' * 300}" for n in range(60)), budget=budget)
    assert len(orjson.dumps(package.to_json())) < budget
    assert len(gaps_of(package, "unknown-words")[0].items) == 60


def test_what_does_not_fit_is_skipped_and_packing_goes_on(corpus):
    package = corpus.ask("ferry", ["m:3", "m:1", "m:2", "m:4"], budget=1500, stages=FIRST)
    assert package.record.unit_ids == ["m:1", "m:4"]
    listed = [(omission["unit_id"], omission["reason"]) for omission in package.to_json()["omissions"]]
    assert listed == [("m:3", "too-large"), ("m:2", "budget")]


@pytest.mark.parametrize("budget", [600, 4096])
def test_the_reads_of_a_large_unit_each_fit_and_together_are_its_text(corpus, budget):
    [omission] = corpus.ask("timetable", budget=budget, stages=FIRST).to_json()["omissions"]
    reads = [read_part(corpus.snapshot, "m:3", part + 1, budget) for part in range(omission["read_count"])]
    assert "".join(read.text for read in reads) == TEXTS["m:3"]
    assert max(len(orjson.dumps(read.to_json())) for read in reads) < budget
    assert omission["reads"] == [list(read.span) for read in reads[: len(omission["reads"])]]
    for read in reads:
        assert corpus.snapshot.page_bytes("m", read.span.page)[read.span.start : read.span.end] == read.text.encode()
    with pytest.raises(InputError, match=f"from 1 to {len(reads)}"):
        read_part(corpus.snapshot, "m:3", 0, budget)


def test_closure_ends_in_a_cycle_and_records_each_path_and_origin(corpus):
    corpus.link(link("m:1", "m:5", "requires", origin="reviewed"), link("m:5", "m:6"), link("m:6", "m:1"))
    units = corpus.ask("fare", closure_depth=9).to_json()["units"]
    first, second = ["m:1", "requires", "reviewed"], ["m:5", "references", "machine-found"]
    assert [(unit["unit_id"], unit.get("path")) for unit in units] == [
        ("m:1", None),
        ("m:5", [first]),
        ("m:6", [first, second]),
    ]
    assert [unit["rationale"] for unit in units] == ["Text matches fare.", "Needed with m:1.", "Cited by m:5."]


@pytest.mark.parametrize(("limit", "reason"), [("closure_depth", "depth-limit"), ("closure_units", "count-limit")])
def test_a_limit_stops_closure_and_the_package_says_where(corpus, limit, reason):
    corpus.link(link("m:1", "m:5", "update"), link("m:5", "m:6", "exception"), link("m:5", "m:7"))
    package = corpus.ask("fare", **{limit: 1})
    assert package.record.unit_ids == ["m:1", "m:5"]
    assert package.record.omissions == [Omission("m:6", reason, "m:5")]
    assert package.record.gaps[-2:] == [Gap("qualification-missing", "", ("m:6",)), Gap("closure-limit", "", ("m:5",))]


def test_a_qualification_comes_before_the_next_hit_and_an_explanation_after_it(corpus):
    corpus.link(link("m:1", "m:6", "definition"), link("m:1", "m:5", "exception"))
    assert corpus.ask("ferry", ["m:1", "m:4"]).record.unit_ids == ["m:1", "m:5", "m:4", "m:6"]


def test_a_hit_that_is_left_out_brings_in_nothing(corpus):
    corpus.link(link("m:3", "m:5", "update"))
    assert corpus.ask("timetable", budget=2000, stages=FIRST).record.unit_ids == []


def test_a_scope_mismatch_is_named_and_not_followed(corpus):
    package = corpus.link(link("m:1", "m:5", scope_mismatch=True)).ask("fare")
    assert package.record.unit_ids == ["m:1"]
    assert gaps_of(package, "scope-mismatch") == [Gap("scope-mismatch", "m:1", ("m:5",))]


@pytest.mark.parametrize(
    ("question", "hits", "budget", "cause"),
    [
        ("greenfly", None, 2000, "no unit matches"),
        ("fare", ["(not placed 1)", "m:8"], 2000, "no hit has text"),
        ("timetable", None, 600, "no hit fits"),
    ],
)
def test_an_empty_package_says_why(corpus, question, hits, budget, cause):
    delivered = corpus.ask(question, hits, budget=budget).to_json()
    assert (delivered["status"], delivered["units"]) == ("insufficient", [])
    assert cause in delivered["gaps"][0]["items"][0]
    assert "does not establish whether a rule applies to a person" in delivered["notice"]


def test_version_1_leaves_out_a_hit_that_nothing_justifies_unless_a_link_brings_it(corpus):
    assert corpus.ask("fare", ["m:1", "m:6"], stages=FIRST).record.omissions == [Omission("m:6", "unjustified")]
    assert "no hit could be justified" in corpus.ask("fare", ["m:6", "m:8"], stages=FIRST).record.gaps[0].items[0]
    linked = corpus.link(link("m:1", "m:6")).ask("fare", ["m:1", "m:6"], stages=FIRST)
    assert linked.units[1]["rationale"] == "Cited by m:1."


def test_a_hit_without_a_word_of_the_question_is_delivered(corpus):
    package = corpus.ask("fare", ["m:6", "m:8"])
    assert [unit["rationale"] for unit in package.units] == ["Retrieved without any word of the question."]
    assert package.record.omissions == [Omission("m:8", "empty")]


def test_a_hit_that_is_no_unit_keeps_its_rank_and_is_named(corpus):
    package = corpus.ask("ferry", ["(not placed 1)", "m:1", "(not placed 2)", "m:4"], candidates=3, fill_units=0)
    assert (package.record.unit_ids, package.record.ranks) == (["m:1"], [2])
    assert package.record.omissions == [Omission(f"(not placed {n})", "not-placed") for n in (1, 2)]
    assert "not found in the sources" in repr(package)


def test_the_digest_is_that_of_the_documented_array(corpus):
    def digest(text):
        return "sha256:" + hashlib.sha256(text.encode()).hexdigest()

    record = corpus.link(link("m:1", "m:5", "update")).ask("fare", ["m:1", "m:8"]).record
    assert record.steps == {"m:5": Step("m:1", "update", "machine-found")}
    assert record.digest == digest(
        f'["insufficient",["m:1","m:5"],["{digest(TEXTS["m:1"])}","{digest(TEXTS["m:5"])}"],'
        '{"m:5":["m:1","update","machine-found"]},[["no-profile","",[]]],[["m:8","empty",""]],[]]'
    )


def test_a_changed_byte_in_the_store_fails_hydration_by_name(tmp_path):
    corpus = passages(tmp_path, TEXTS, store=Store(tmp_path / "store"))
    path = corpus.store.root / object_file(corpus.snapshot.index.parts["text"])
    path.write_bytes(path.read_bytes().replace(b"refunded", b"refundeD"))
    with pytest.raises(CheckError, match=rf"{path.name} \(snapshot text\) has been changed"):
        hydrate_unit(Snapshot(corpus.store, corpus.snapshot.digest), 0)


def test_changed_text_under_a_rewritten_index_fails_hydration_by_unit(corpus):
    changed = corpus.store.put(corpus.snapshot.text_bytes.replace(b"refunded", b"refundeD"), "text")
    index = SnapshotIndex(unit_count=len(TEXTS), parts=corpus.snapshot.index.parts | {"text": changed})
    with pytest.raises(CheckError, match='the unit "m:1"'):
        hydrate_unit(Snapshot(corpus.store, corpus.store.put(index.to_bytes(), "index")), 0)


def test_a_record_does_not_hydrate_from_another_snapshot(corpus, tmp_path):
    record = corpus.ask("fare").record
    with pytest.raises(CheckError, match="another snapshot"):
        passages(tmp_path, TEXTS | {"m:1": "A ferry fare is not refunded."}).packer().hydrate(record)


def test_a_record_without_rationales_still_loads(corpus):
    line = corpus.ask("fare").record.to_json()
    record = PackageRecord.from_json({key: line[key] for key in line.keys() - {"terms", "grounds", "ranks"}})
    [unit] = corpus.packer().hydrate(record).units
    assert (unit["text"], unit["rationale"]) == (TEXTS["m:1"], "")


EDITIONS = {
    "new:12": "The ferry grant is paid for ten crossings in a year.",
    "old:12": "The ferry grant is paid for six crossings in a year, by cheque.",
    "other:12": "Livestock on a ferry travel below deck.",
    "memo:12": "The ferry grant is paid for ten crossings in a year from April.",
}


def editions(folder, old="2020-01-01"):
    rows = f"new,chapter,2024-01-01\nold,chapter,{old}\nother,chapter,2030-01-01\nmemo,memo,2031-01-01"
    return passages(folder, EDITIONS, {"documents.csv": f"document_id,doc_type,effective\n{rows}"}).link()


def test_an_older_copy_gives_way_and_stays_visible(tmp_path):
    package = editions(tmp_path).ask("ferry", ["old:12", "other:12", "memo:12", "new:12"])
    assert package.record.unit_ids == ["other:12", "memo:12", "new:12"]
    assert package.to_json()["superseded"] == [Superseded("old:12", "new:12", "guidance/1: newer")._asdict()]
    assert package.to_json()["documents"]["new"]["effective"] == "2024-01-01"


def test_an_older_copy_that_is_found_alone_is_marked_stale(tmp_path):
    package = editions(tmp_path).ask("cheque")
    assert gaps_of(package, "newer-version") == [Gap("newer-version", "old:12", ("new:12",))]
    assert package.record.stale == ["old:12"]


def test_two_texts_that_the_policy_cannot_order_conflict(tmp_path):
    package = editions(tmp_path, old="").ask("grant", ["old:12", "new:12"])
    assert (package.status, package.record.unit_ids) == ("conflicting", ["old:12", "new:12"])


def test_a_protocol_can_declare_its_own_policy(tmp_path):
    policy = {"name": "memos-win", "group_by": ["label"], "tiers": [[{"doc_type": "memo"}]]}
    assert editions(tmp_path).ask("ferry", policy=policy).record.unit_ids == ["memo:12"]


def test_a_policy_reads_a_scope_as_text_and_groups_no_units_by_their_lack_of_one(tmp_path):
    rows = "document_id,scope,effective\nnew,,2024\nold,,2020\nother,Ferry Grant,2019\nmemo,Ferry Grant,2018"
    corpus = passages(tmp_path, EDITIONS, {"documents.csv": rows}).link()
    by_scope = {"name": "newest", "group_by": ["scope"], "date_fields": ["effective"]}
    scoped_first = {"name": "scoped", "group_by": ["label"], "tiers": [[{"scope": "ferry grant"}]]}
    for policy, superseded in ((by_scope, ["memo:12"]), (scoped_first, ["new:12", "old:12"])):
        record = corpus.ask("ferry", list(EDITIONS), policy=policy).record
        assert [hit.unit_id for hit in record.superseded] == superseded


def test_a_margin_is_measured_in_ranks_so_that_it_means_the_same_for_every_arm(tmp_path):
    policy = {"name": "memos-win", "group_by": ["label"], "tiers": [[{"doc_type": "memo"}]], "margin": 0.1}
    corpus, hits = editions(tmp_path), ["old:12", "new:12", "memo:12"]
    # Two ranks of 16 are 0.125, and one is 0.0625. The scores are 1, 1/2 and 1/3.
    assert corpus.ask("ferry", hits, policy=policy).record.unit_ids == ["old:12", "memo:12"]
    assert corpus.ask("ferry", hits, policy=policy, stages=FIRST).record.unit_ids == hits


@pytest.mark.parametrize(("hits", "old"), [(["other:12", "old:12"], "2020-01-01"), (["new:12", "old:12"], "")])
def test_spare_room_never_goes_to_an_outdated_or_a_second_copy(tmp_path, hits, old):
    assert editions(tmp_path, old).ask("ferry", hits, candidates=1).record.unit_ids == hits[:1]
