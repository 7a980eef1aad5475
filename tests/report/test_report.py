import csv
import shlex

import pytest
from lxml import etree, html

import workbench
from tests.guide import listings
from tests.report.test_answer import LADDER, PASSAGES, ladder
from tests.report.test_brief import run_of

TOPIC = "=1+1 <b>50% & $_#"
THIRD = '[[arms]]\nname = "flat"\nkind = "length-aware"\nb = 0\nbuilds_on = "baseline"\n'


@pytest.fixture(scope="module")
def topics(tmp_path_factory):
    """BM25 alone finds the answer to the eight questions of one topic, and it alone misses the two others."""
    questions = "question_id,text,Topic\n" + "".join(f"q{n},savings,{TOPIC * (n < 8)}\n" for n in range(10))
    judged = "question_id,unit_id,grade\n" + "".join(f"q{n},{'short' if n < 8 else 'long'},1\n" for n in range(10))
    files = {"passages": PASSAGES, "questions": questions, "judgments": judged}
    return run_of(tmp_path_factory.mktemp("topics"), protocol=LADDER.replace("tiny", "topics") + THIRD, **files)


def by_pair(report, value=None):
    return {(row["arm"], row["against"]): row for row in report.comparisons if row["value"] == value}


def test_stated_pairs_are_as_sealed_and_the_others_are_exploratory(topics):
    stated, every = by_pair(workbench.make_report(topics)), by_pair(workbench.make_report(topics, pairs=True))
    assert list(stated) == [("bm25", "baseline"), ("flat", "baseline")]
    assert stated.items() <= every.items() and not any(row["exploratory"] for row in stated.values())
    # The exact sign test of 2 against 8, corrected over three pairs.
    other, p = every["flat", "bm25"], 2 * (1 + 10 + 45) / 2**10
    assert (other["difference"], other["p"], other["p_corrected"], other["exploratory"]) == (-0.6, p, 3 * p, True)
    assert by_pair(workbench.make_report(topics, pairs=True, arms=["flat", "bm25"])) == every
    assert list(by_pair(workbench.make_report(topics, pairs=True, arms="flat"))) == [("flat", "baseline")]


def test_a_breakdown_keeps_blank_cells_and_corrects_over_all_its_tests(topics):
    report = workbench.make_report(topics, by="topic")
    means = {row["value"]: (row["questions"], row["mean"]) for row in report.means if row["arm"] == "bm25"}
    assert means == {None: (10, 0.8), TOPIC: (8, 1), "(blank)": (2, 0)}
    within = by_pair(report, TOPIC)["bm25", "baseline"]
    assert (within["p_corrected"], within["exploratory"]) == (4 * 2 / 2**8, True)


def test_collections_are_columns_and_a_bundle_without_text_is_one(topics, tmp_path):
    other = ladder(tmp_path, [["long,1,"]])
    bundle = workbench.bundle(other, tmp_path / "b.zip", without_text=True).path
    report = workbench.make_report(topics, bundle, by="Topic")
    assert report.tables()[0].rows[2] == {"measure": "P@1", "arm": "flat", "topics": "0.200", "tiny": None}
    assert report.notices == ['The questions of tiny have no column "Topic", so it has no breakdown.']
    assert workbench.compare(other, bundle).tests


def test_text_stays_text_and_exploratory_is_said_in_every_format(topics, tmp_path):
    def written(name):
        return workbench.make_report(topics, by="topic", output=tmp_path / name).files[0].read_text("utf-8-sig")

    for page in (html.fromstring(written("r.html")), etree.fromstring(written("r.svg"))):
        assert TOPIC in "".join(page.itertext()) and "exploratory" in "".join(page.itertext())
    assert r"=1+1 \textless{}b\textgreater{}50\% \& \$\_\#" in written("r.tex") and "Exploratory" in written("r.tex")
    rows = list(csv.DictReader(written("r.csv").splitlines()))
    assert {(row["value"], row["exploratory"]) for row in rows} == {
        ("", "False"),
        (f"'{TOPIC}", "True"),
        ("(blank)", "True"),
    }
    assert "-1.0" in {row["difference"] for row in rows}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"by": "topik"}, "Topic"),
        ({"arms": "bm26"}, "bm25"),
        ({"measures": "AP"}, "P@1"),
        ({"format": "csv"}, "-o report.csv"),
        ({"output": "r.doc"}, "does not tell the format"),
    ],
)
def test_a_slip_is_refused_with_the_way_out(topics, options, message):
    with pytest.raises(workbench.InputError, match=message):
        workbench.make_report(topics, **options)


def test_compare_tests_each_arm_against_itself_under_one_set_of_judgments(tmp_path):
    first = ladder(tmp_path, [["long,1,"]] * 6)
    protocol, judgments = tmp_path / "protocols/tiny.toml", tmp_path / "data/judgments.csv"
    protocol.write_text(protocol.read_text() + "b = 0\n")
    judgments.write_text(judgments.read_text().replace("long", "short"))
    workbench.freeze(protocol, reason="Mended")
    second = workbench.run(protocol, notebook=False)
    found = workbench.compare(first, second)
    assert [(one.arm, one.difference, one.p) for one in found.tests] == [("baseline", 0, 1), ("bm25", -1, 2 / 2**6)]
    assert {"arm": "baseline", "what": "answer delivered", "first": "6 of 6", "second": "0 of 6"} in found.delivery
    assert list(workbench.make_report(first, second).tables()[0].rows[0]) == ["measure", "arm", "tiny v1", "tiny v2"]


def test_the_commands_of_the_guide_work(run, cli):
    for line in "".join(listings("write-up.md", "sh")).splitlines():
        arguments = shlex.split(line.replace("RUN", run.run_id), comments=True)[1:]
        shown = cli(*arguments).stdout
        assert "Wrote" in shown


def test_an_arm_has_no_row_for_a_measure_that_none_of_its_runs_took(topics, run):
    rows = workbench.make_report(topics, run).tables()[0].rows
    taken = {(measure, arm) for one in (topics, run) for arm, means in one.arms.items() for measure in means}
    assert {(row["measure"], row["arm"]) for row in rows} == taken
