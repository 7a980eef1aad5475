import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

import workbench
from tests.studies import JUDGMENTS, PASSAGES, PROTOCOL, edit, files_of, tiny_study
from workbench.protocol.schema import BudgetSection


@pytest.fixture
def protocol(tmp_path):
    return tiny_study(tmp_path / "study")


def test_freezing_writes_out_every_default_and_no_path(protocol, tmp_path):
    frozen = workbench.freeze(protocol)
    text = (protocol.parent / "frozen/tiny" / f"{frozen.digest[7:]}.json").read_text()
    stored = json.loads(text)
    assert stored["arms"][1]["settings"].items() >= {"analyzer": "plain", "k1": 1.2, "b": 0.75}.items()
    assert (stored["candidates"], stored["package_bytes"], stored["depth"]) == (16, 32768, 24)
    assert stored["decision"].items() >= {"alpha": 0.05, "permutations": 9999, "seed": 0}.items()
    assert not any(str(tmp_path).encode() in data for data in files_of(protocol.parents[1] / "store").values())


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("[corpus]", "# A comment.\n[corpus]"),
        ('kind = "length-aware"', 'kind = "length-aware"\nk1 = 1.2'),
        ("../data/corpus.jsonl", "../moved/corpus.jsonl"),
    ],
)
def test_comments_paths_and_spelt_out_defaults_change_nothing(protocol, old, new):
    root = protocol.parents[1]
    shutil.copytree(root / "data", root / "moved")
    first = workbench.freeze(protocol)
    edit(protocol, old, new)
    before = files_of(root)
    again = workbench.freeze(protocol)
    assert (again.digest, again.version, again.created) == (first.digest, 1, False)
    assert files_of(root) == before


def test_a_default_that_an_upgrade_moved_changes_nothing_until_a_refresh(protocol, monkeypatch):
    workbench.freeze(protocol)
    monkeypatch.setattr(BudgetSection, "__init__", lambda self: super(BudgetSection, self).__init__(candidates=20))
    assert not workbench.freeze(protocol).created
    refreshed = workbench.freeze(protocol, refresh=True)
    assert (refreshed.version, refreshed.protocol.candidates) == (2, 20)


def test_a_refresh_that_derives_the_same_makes_no_version(protocol):
    assert workbench.freeze(protocol).digest == workbench.freeze(protocol, refresh=True).digest


def test_a_changed_protocol_needs_a_reason_and_becomes_the_next_version(protocol):
    first = workbench.freeze(protocol)
    edit(protocol, 'kind = "length-aware"', 'kind = "length-aware"\nk1 = 0.9')
    with pytest.raises(workbench.InputError, match=r"(?s)arms\.bm25\.k1: 1\.2 -> 0\.9.*--reason"):
        workbench.freeze(protocol)
    second = workbench.freeze(protocol, reason="Anserini's setting")
    assert (second.version, second.protocol.parents) == (2, [first.digest])


def test_a_fork_is_refused_until_one_version_follows_both(protocol, tmp_path):
    workbench.freeze(protocol)
    clone = shutil.copytree(protocol.parents[1], tmp_path / "clone") / "protocols/tiny.toml"
    heads = []
    for path, words in ((protocol, "Size matters"), (clone, "Brevity matters")):
        edit(path, "Length matters", words)
        heads.append(workbench.freeze(path, reason="Reworded").digest)
    shutil.copytree(clone.parents[1] / "store", protocol.parents[1] / "store", dirs_exist_ok=True)
    with pytest.raises(workbench.InputError, match="forked"):
        workbench.run(protocol, notebook=False)
    merged = workbench.freeze(protocol, reason="Merged")
    assert (merged.version, set(merged.protocol.parents)) == (3, set(heads))


def test_two_freezes_at_once_make_one_version(protocol, cli):
    with ThreadPoolExecutor() as pool:
        first, second = pool.map(lambda _: cli("freeze", protocol, "--json").json, range(2))
    assert first["digest"] == second["digest"]


def test_a_protocol_saved_on_windows_is_the_same_protocol(protocol):
    digest = workbench.freeze(protocol).digest
    protocol.write_bytes(b"\xef\xbb\xbf" + PROTOCOL.replace("\n", "\r\n").encode())
    assert workbench.freeze(protocol).digest == digest


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("hypothesis", "hypotesis", r'tiny\.toml, row 2: unknown key "hypotesis"\. Did you mean "hypothesis"\?'),
        ("sources", "source", r'row 6: unknown key "corpus\.source"\. Did you mean "sources"\?'),
        ("builds_on", "build_on", r'row 22: unknown key "build_on".*"builds_on"'),
        ('"length-aware"', '"length-awar"', r'row 21: unknown arm kind.*"length-aware"'),
        ("nDCG@10", "nDGC@10", r"row 3: .*nDGC@10"),
        ('kind = "baseline"', 'kind = "baseline"\nbuilds_on = "bm25"', r"row \d+: .*loop"),
        ("questions.csv", "question.csv", r'row 9: there is no file.*Did you mean "questions\.csv"'),
        ("../data/questions.csv", "~old.csv", r'row 9: there is no file "~old\.csv"'),
        ('labelled_by = "model"\n', "", r'row 11: "judgments\.labelled_by" is missing'),
        ('name = "tiny"', 'name = "../tiny"', r'row 1: "name": it names a folder'),
        ('name = "tiny"', "name = “tiny”", r"not valid TOML.*line 1"),
        ('name = "tiny"', 'name = "tiny"\ndepth = 5', r"row 2: depth 5 is less than the 16"),
        ("[questions]", "[budget]\ncandidates = 0\n[questions]", r'row 9: "budget\.candidates"'),
    ],
)
def test_a_mistake_in_the_protocol_is_named_with_its_row_and_writes_nothing(protocol, old, new, message):
    edit(protocol, old, new)
    before = files_of(protocol.parents[1])
    with pytest.raises(workbench.InputError, match=message):
        workbench.freeze(protocol)
    assert files_of(protocol.parents[1]) == before


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        ("corpus.jsonl", "", r"corpus\.jsonl"),
        ("corpus.jsonl", '{"_id": "a", "text": "x"}\n{"_id": "a", "text": "y"}\n', r'corpus\.jsonl, row 2: .*"a"'),
        ("questions.csv", "question_id,text\nq1,a\nq1,b\n", r'questions\.csv, row 3: .*"q1"'),
        ("judgments.csv", JUDGMENTS + "01,1.10,0\n", r"judgments\.csv, row 5: "),
    ],
)
def test_a_mistake_in_an_input_is_named_with_its_row_and_writes_nothing(protocol, file, text, message):
    root = protocol.parents[1]
    (root / "data" / file).write_text(text)
    before = files_of(root)
    with pytest.raises(workbench.InputError, match=message):
        workbench.freeze(protocol)
    assert files_of(root) == before


def test_judgments_on_unknown_questions_and_units_are_reported(tmp_path):
    frozen = workbench.freeze(tiny_study(tmp_path, PASSAGES, judgments=JUDGMENTS + "q9,007,1\nq2,gone,1\n"))
    assert all(name in " ".join(frozen.notices) for name in ("q9", "gone"))


def test_a_catalogue_row_without_a_document_is_reported(protocol):
    (protocol.parents[1] / "data/documents.csv").write_text("document_id,title\ncorpos,Rules\n")
    edit(protocol, "[corpus]", '[corpus]\ncatalogue = "../data/documents.csv"')
    assert "corpos" in " ".join(workbench.freeze(protocol).notices)


def test_leads_for_an_unknown_question_are_counted_and_reported(protocol):
    (protocol.parents[1] / "data/leads.csv").write_text("question_id,unit_id\nq2,007\nq22,007\n")
    edit(protocol, "[judgments]", 'leads = "../data/leads.csv"\n[judgments]')
    expected = '1 of 2 leads name an unknown question, and are not counted. The first: "q22". Did you mean "q2"?'
    assert expected in workbench.freeze(protocol).notices
    tally = workbench.run(protocol, notebook=False).record.analysis.arms[0].tallies["lead_overlap"]
    assert (tally.count, tally.of) == (1, 1)
