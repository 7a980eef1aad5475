"""A protocol's next version keeps its units, or its labels follow their text to the new ones."""

import pytest

import workbench
from workbench.corpus.build import build_snapshot
from workbench.corpus.counterparts import Counterparts
from workbench.errors import InputError
from workbench.protocol import derive
from workbench.store.store import PendingStore

RULES = ["Every boat needs a permit.", "Dogs are not allowed on the quay.", "The fee is due in March."]
JUDGMENTS = '[judgments]\npath = "../j.csv"\nlabelled_by = "people"\n'
PROTOCOL = """name = "p"
[corpus]
sources = ["../law.txt"]
[questions]
path = "../q.csv"
[[arms]]
name = "bm25"
kind = "length-aware"
"""


def numbered(rules):
    return "".join(f"{number}. {rule}\n\n" for number, rule in enumerate(rules, 1))


@pytest.fixture
def protocol(tmp_path):
    (tmp_path / "protocols").mkdir()
    (tmp_path / "law.txt").write_text(numbered(RULES))
    (tmp_path / "q.csv").write_text("question_id,text\nq1,permit\nq2,dogs\nq3,fee\n")
    (tmp_path / "j.csv").write_text(
        "question_id,unit_id,document_id,page,start,end,grade\nq1,law:1,,,,,2\nq2,,law,1,35,45,1\n"
    )
    path = tmp_path / "protocols" / "p.toml"
    path.write_text(PROTOCOL + JUDGMENTS)
    workbench.freeze(path)
    return path


@pytest.fixture
def upgraded(monkeypatch):
    """Stands for a release that names the same text otherwise: it counts from 2."""

    def build(store, *arguments, **options):
        snapshot = build_snapshot(store, *arguments, **options)
        ids = store.put_json(["law:2", "law:3", "law:4"], "snapshot unit_id")
        index = snapshot.index.model_copy(update={"parts": snapshot.index.parts | {"unit_id": ids}})
        return type(snapshot)(store, store.put(index.to_bytes(), "snapshot"))

    return lambda: monkeypatch.setattr(derive, "build_snapshot", build)


def test_a_new_arm_keeps_the_units_after_an_upgrade(protocol, upgraded):
    first = workbench.freeze(protocol).protocol
    upgraded()
    protocol.write_text(PROTOCOL + 'analyzer = "english"\n' + JUDGMENTS)
    second = workbench.freeze(protocol, reason="stems")
    assert (second.version, second.protocol.corpus.snapshot, second.moves) == (2, first.corpus.snapshot, [])
    assert workbench.verify(workbench.run(protocol, notebook=False)).ok


def test_a_refresh_that_would_lose_labels_is_refused_and_carrying_loses_none(protocol, upgraded, tmp_path):
    pool = workbench.make_pool(workbench.run(protocol, notebook=False)).judging
    pool.label(workbench.Assessor("Ann"), ("q3", "law:3"), 2)
    upgraded()
    with pytest.raises(InputError, match=r"(?s)2 labels would name no unit, or other text.*law:1 -> law:2"):
        workbench.freeze(protocol, refresh=True)
    assert "1 graded pair that a pool has not closed" in workbench.carry(protocol).notices[-1]
    workbench.close_pool(pool)
    carried = workbench.carry(protocol, tmp_path / "carried.csv")
    assert [(label.question_id, label.unit_id) for label in carried.labels] == [
        ("q1", "law:2"),
        ("q2", "law:3"),
        ("q3", "law:4"),
    ]
    with pytest.raises(InputError, match="does not exist yet"):
        workbench.carry(protocol, tmp_path / "carried.csv")
    protocol.write_text(PROTOCOL + carried.table)
    frozen = workbench.freeze(protocol, refresh=True, reason="new units")
    assert frozen.to_json()["units"][2] == {"old_unit_id": "law:3", "unit_ids": ["law:4"]}
    assert frozen.protocol.judgments.binding.entry_count == 3


def test_text_is_followed_through_rewrapping_and_not_through_a_changed_word(tmp_path):
    store, snapshots = PendingStore(), []
    for rules in (RULES, ["Every boat\nneeds a permit.", "Dogs are allowed on the quay.", RULES[2]]):
        (tmp_path / "law.txt").write_text(numbered(rules))
        snapshots.append(build_snapshot(store, [tmp_path / "law.txt"]))
    assert list(Counterparts(*snapshots).moves()) == [("law:2", [])]
