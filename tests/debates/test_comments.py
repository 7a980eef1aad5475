import shutil
import uuid

import pytest

from tests.debates.studies import corrected, debate_on, merged, refute
from tests.studies import files_of
from workbench.debates.comments import comment, comments, confirm_label
from workbench.debates.emitter import scan_candidates
from workbench.errors import InputError

PROTOCOL = "protocols/sample.toml"


def host(artifact, **options):
    posted = comment(artifact, author="Ada", text="A note.", **options).to_json()
    return posted["artifact_id"], posted["artifact_type"]


def test_every_name_of_a_run_gives_one_uuid_in_every_copy(study, run, tmp_path):
    first, kind = host(run)
    assert (str(uuid.UUID(first)), kind) == (first, "analysis")
    names = [run.folder, run.folder.relative_to(study), run.run_id, run.run_id[-8:], run.seal_digest, first.upper()]
    assert {host(name) for name in names} == {(first, "analysis")}
    assert host(run.run_id, study=shutil.copytree(study, tmp_path / "copy"))[0] == first


def test_a_frozen_protocol_is_a_hypothesis_by_file_name_digest_or_frozen_copy(study, run):
    (study / PROTOCOL).write_text((study / PROTOCOL).read_text() + "\n# Only a remark.\n")
    names = [PROTOCOL, "sample", run.record.protocol_digest, *study.glob("protocols/frozen/sample/*.json")]
    [(_, kind)] = {host(name) for name in names}
    assert kind == "hypothesis"


def test_a_drifted_protocol_is_a_proposal_whose_uuid_follows_its_settings(study):
    text = (study / PROTOCOL).read_text()
    found = []
    for edit in ("candidates = 12", "candidates   = 12", "candidates = 8"):
        (study / PROTOCOL).write_text(text.replace("candidates = 16", edit))
        found.append(host(PROTOCOL))
    assert found[0] == found[1] != found[2]
    assert host(found[0][0]) == (found[0][0], "analysis_proposal")


def test_a_table_is_a_proposed_correction_and_its_cells_are_not_stored(study):
    (study / "mine.csv").write_text("question_id,unit_id,grade,note\nq01,a,0,confidential\n")
    assert host("mine.csv")[1] == "analysis_proposal"
    assert not any(b"confidential" in data for data in files_of(study / "store").values())


def test_a_reanalysis_is_an_analysis_of_its_own(run):
    _, again = corrected(run)
    assert host(again.folder) == host(again.analysis_id) != host(run)
    assert host(again)[1] == "analysis"


def test_a_folder_names_its_study_from_anywhere(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    refute(run.folder)
    assert len(comments(study=run.study).comments) == 1


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"artifact": "samples"}, 'Did you mean "sample"'),
        ({"artifact": ""}, "names no frozen protocol"),
        ({"artifact": str(uuid.UUID(int=7))}, "names no frozen protocol"),
        ({"artifact": "data"}, "not the folder of a sealed run"),
        ({"artifact": "data/sample/documents.csv"}, "no column"),
        ({"author": " "}, "author's name is empty"),
        ({"text": "\n"}, "text is empty"),
        ({"text": "x" * 20_001}, "limit is 20,000"),
        ({"text": "caf\udce9"}, "not UTF-8"),
        ({"label": "refutaton"}, 'Did you mean "refutation"'),
        ({"reply_to": "12345678"}, "names no comment"),
    ],
)
def test_a_bad_comment_is_refused_with_its_cause_and_nothing_is_written(study, options, cause):
    before = files_of(study)
    with pytest.raises(InputError, match=cause):
        comment(**{"artifact": "sample", "author": "Ada", "text": "A note."} | options)
    assert files_of(study) == before


def test_a_reply_stays_on_the_artifact_of_its_thread(run):
    with pytest.raises(InputError, match="on another artifact"):
        refute("sample", reply_to=refute(run))


def test_a_suggested_label_counts_only_once_its_author_confirms_it(run):
    posted = comment(run, author="Ada", text="This is wrong: PMID 5.")
    assert (posted.to_json()["label"], posted.to_json()["suggested_label"]) == (None, "refutation")
    with pytest.raises(InputError, match="Only its author"):
        confirm_label(posted.comment_id, author="Bo")
    assert scan_candidates() == []
    confirm_label(posted.comment_id[:8], author="ada")
    assert [candidate.comment_id for candidate in scan_candidates()] == [posted.comment_id]
    confirm_label(posted.comment_id, author="Ada", label="Question")
    assert scan_candidates() == []


def test_labels_that_disagree_after_a_merge_do_not_count_until_one_is_confirmed(study, run):
    name = refute(run, label=None)
    labels = iter(["refutation", "support"])
    merged(study, lambda clone: confirm_label(name, author="Ada", label=next(labels), study=clone))
    assert comments(run).comments[0].label is None
    confirm_label(name, author="Ada", label="support")
    assert comments(run).comments[0].label == "support"


def test_the_listing_keeps_threads_together_and_names_the_debate_that_a_comment_opened(run):
    debate = debate_on(run)
    first = comments(run).comments[0].comment_id
    second = refute(run, "<b>$5 and $6</b>")
    reply = refute(run, reply_to=first)
    listing = comments(run)
    rows = [(row["comment_id"], row["reply_to"], row["debate_id"]) for row in listing.to_json()["comments"]]
    assert rows == [(first, None, debate), (reply, first, None), (second, None, None)]
    assert "&lt;b&gt;$5 and $6" in listing._repr_html_()
