import pytest
from markupsafe import escape

import workbench
from tests.studies import PROTOCOL, tiny_study
from tests.widgets.reading import saved_state
from workbench.errors import CheckError
from workbench.judging.assessing import Assessor
from workbench.judging.pools import make_pool
from workbench.report.brief import render_brief
from workbench.report.findings import Findings
from workbench.report.privacy import check_brief, public_link, withhold
from workbench.runs import execute
from workbench.store.debates import Comment
from workbench.store.records import now
from workbench.widgets import explorer

SECRET = "made-up-value-7"
NOTE = "Ann's remark on a claimant & her <case>."
COMMENT = "I doubt this, for reasons best kept private."


def comment_on(run, text):
    fields = dict.fromkeys(("label", "suggested_label", "reply_to"))
    run.store.append(
        Comment(host=run.seal_digest, host_type="analysis", author="A", text=text, created_at=now(), **fields)
    )


@pytest.mark.parametrize(
    ("address", "public"),
    [
        ("https://www.gov.uk/home/guide.pdf?part=2", True),
        ("HTTP://bücher.example.de:8080/", True),
        ("javascript:alert(1)//https://gov.uk", False),
        ("file:///srv/guide.pdf", False),
        ("ftp://gov.uk/guide.pdf", False),
        ("http://localhost/", False),
        ("http://wiki/", False),
        ("http://wiki.corp/", False),
        ("http://192.168.0.4/", False),
        ("http://0x7f.0x1/", False),
        ("http://[::1]/", False),
        ("http://[broken/", False),
        ("https://ann:pw@gov.uk/", False),
        ("https://gov.uk/a.pdf?access_token=abc", False),
        ('https://gov.uk/" onclick="x', False),
    ],
)
def test_only_a_public_address_becomes_a_link(address, public):
    assert public_link(address) == (address if public else None)


@pytest.mark.parametrize(
    ("private", "kind"),
    [
        ("/home/ann/cases.csv", "a private path"),
        ("C:\\Users\\ann\\cases.csv", "a private path"),
        ("sk-" + "a1" * 12, "a credential"),
        ("password=opensesame", "a credential"),
        (SECRET, "a credential"),
        (NOTE, "a note"),
        (COMMENT, "a comment"),
    ],
)
def test_private_text_is_refused_at_sealing_and_can_be_withheld(sample_run, monkeypatch, private, kind):
    monkeypatch.setenv("SOME_API_KEY", SECRET)
    judging = make_pool(sample_run, depth=2).judging
    judging.label(Assessor("Ann"), judging.pairs[0], 1, note=NOTE)
    comment_on(sample_run, COMMENT)
    page = f"<p>See {escape(private)} now</p>"

    with pytest.raises(CheckError, match=f"holds {kind},") as refusal:
        check_brief(page, sample_run)

    assert private not in str(refusal.value)
    assert withhold(page, sample_run) == f"<p>See [{kind}, withheld] now</p>"


def test_ordinary_text_is_not_withheld(sealed_sample):
    page = '<p>and/or 1/2, sk-learn-baseline-for-tuning, <a href="https://gov.uk/home/var/x">Part A: key points</a></p>'
    assert withhold(page, sealed_sample) == page


def test_a_comment_that_quotes_the_brief_takes_nothing_out_of_it(sample_run):
    quoted = sample_run.record.analysis.decisions[-1].reasons[0]
    comment_on(sample_run, quoted)
    assert quoted in render_brief(Findings.of_run(sample_run))


def test_a_path_in_the_hypothesis_is_withheld_and_the_run_is_sealed(tmp_path):
    path = tiny_study(
        tmp_path / "my study", protocol=PROTOCOL.replace("Length matters.", f"As in {tmp_path}/my study.")
    )
    workbench.freeze(path)
    page = workbench.run(path, notebook=False).read("brief.html").decode()
    assert "As in [a private path, withheld]." in page
    assert tmp_path.name not in page


def test_a_run_whose_brief_holds_the_prompt_is_not_sealed(tmp_path, monkeypatch):
    prompt = "Describe each paragraph for a claimant."
    cards = '[cards]\npath = "../cards.csv"\nwritten_by = "model"\nprompt = "../prompt.md"\n'
    path = tiny_study(tmp_path, protocol=PROTOCOL + cards)
    (tmp_path / "prompt.md").write_text(f"# Cards\n{prompt}\n")
    (tmp_path / "cards.csv").write_text("unit_id,subject\n007,Savings\n")
    workbench.freeze(path)
    monkeypatch.setattr(execute, "render_brief", lambda _: f"<p>{prompt}</p>")

    with pytest.raises(CheckError, match="holds a prompt"):
        workbench.run(path, notebook=False)
    assert not list(tmp_path.glob("runs/*/*/seal.json"))


def test_the_words_of_a_path_or_credential_in_a_question_do_not_come_out_as_a_gap(tmp_path):
    asked = "question_id,text\n01,token=Zx81qqLmn0pw /home/adalovelace/merger.txt savings for zebras\n"
    path = tiny_study(tmp_path, questions=asked, judgments="question_id,unit_id,grade\n01,1.10,2\n")
    workbench.freeze(path)
    run = workbench.run(path, notebook=False)
    for page in (run.read("brief.html").decode(), saved_state(explorer(workbench.explore(run)))):
        assert "[a credential, withheld]; [a private path, withheld]; zebras" in page
        assert not any(word in page.lower() for word in ("zx81qq", "adalovelace", "merger"))
    with pytest.raises(CheckError, match="holds a credential"):
        check_brief("<p>zx81qqlmn0pw</p>", run)
