"""What a brief and a run say first."""

import shutil
from html import unescape

import pytest

import workbench
from tests.report.test_brief import page_of, run_of, words
from tests.studies import PROTOCOL, edit, tiny_study
from workbench.display import to_text
from workbench.study.demo import Demo

#: The first hit of the plain baseline is the first in the file, and that of BM25 the shortest.
PASSAGES = {"long": "savings " + "filler " * 30, "trap": "savings limit", "short": "savings"}
LADDER = PROTOCOL.replace('["nDCG@10", "R@16"]', '["P@1"]').replace(
    "[questions]",
    "[evidence]\nfill_units = 0\n"
    '[decision]\nmeasure = "P@1"\n[budget]\ncandidates = 1\n[questions]\nwritten_by = "a model"',
)


def ladder(root, rows, protocol=LADDER):
    questions = "question_id,text\n" + "".join(f"q{n},savings\n" for n in range(len(rows)))
    judged = "question_id,unit_id,grade,role\n" + "".join(f"q{n},{one}\n" for n, own in enumerate(rows) for one in own)
    return run_of(root, passages=PASSAGES, questions=questions, judgments=judged, protocol=protocol)


def opening(run):
    return words(page_of(run).xpath("//header/section")[0])


def test_it_says_what_won_by_how_much_and_why_to_be_careful(tmp_path):
    run = ladder(tmp_path, [["short,1,"]] * 9 + [["long,1,", "short,0,trap"]])
    for shown in (opening(run), " ".join(to_text(run, 400).split("Hypothesis")[0].split())):
        assert "bm25 scores best: 0.900 in P@1, against 0.100 for the plain baseline." in shown
        assert "a gain of 0.800" in shown and "exploratory" not in shown
        assert "the wrong rule: 1 against the baseline's 0." in shown
        assert "A model wrote the questions and judged which passages are relevant." in shown
        assert "only 10 questions" in shown
    assert "BM25 keyword search" in opening(run) and "P@1 is the share of" in opening(run)


def test_the_opening_says_what_each_arm_that_it_names_is(sealed_sample):
    names = page_of(sealed_sample).xpath("//header/section/p[@class='small']/b/text()")
    assert names == ["cards", "baseline", "headings"]


def test_a_run_says_that_questions_were_generated_though_the_protocol_names_no_writer(tmp_path):
    run = run_of(
        tmp_path,
        passages=PASSAGES,
        questions="question_id,text,kind\nq0,savings,model-written\nq1,savings,\n",
        judgments="question_id,unit_id,grade\nq0,short,1\nq1,short,1\n",
        protocol=LADDER.replace('written_by = "a model"', ""),
    )
    for shown in (opening(run), " ".join(to_text(run, 400).split())):
        assert "A model wrote 1 of the questions" in shown
    shutil.rmtree(run.store.root / "objects")
    assert "scores best" in to_text(workbench.open_run(run.folder), 400)


def test_a_lead_over_an_arm_that_is_not_the_parent_is_exploratory_and_may_be_chance(tmp_path):
    flat = '[[arms]]\nname = "flat"\nkind = "baseline"\nbuilds_on = "baseline"\n'
    shown = opening(ladder(tmp_path, [["short,1,"]] * 2, LADDER.replace('on = "baseline"', 'on = "flat"') + flat))
    assert "+1.000 to +1.000, exploratory" in shown and "Its lead over the baseline could be chance." in shown


@pytest.mark.parametrize("answer", ["long", "trap"])
def test_nothing_wins_that_only_equals_or_trails_the_baseline(tmp_path, answer):
    assert opening(ladder(tmp_path, [[f"{answer},1,"]])).startswith("No arm beats the plain baseline")


def test_a_versions_reason_is_in_the_brief_the_run_and_the_comparison(tmp_path):
    first = run_of(tmp_path)
    protocol = tiny_study(tmp_path)
    for setting, reason in (("b = 0", "No <length>"), ("k1 = 2", "Repeats count")):
        edit(protocol, 'kind = "length-aware"', f'kind = "length-aware"\n{setting}')
        workbench.freeze(protocol, reason=reason)
    third = workbench.run(protocol, notebook=False)
    assert "Repeats count" in words(page_of(third).find(".//header")) and "Repeats count" in repr(third)
    assert workbench.compare(first, third).reasons == [
        "The reason for tiny version 2: No <length>",
        "The reason for tiny version 3: Repeats count",
    ]


def test_agreement_counts_the_pairs_on_which_assessors_differ(tmp_path):
    run = run_of(tmp_path)
    judging = workbench.open_pool(workbench.make_pool(run, depth=2, rejudge=True))
    for name, grades in {"Ann": (2, 2, 0, 0), "Bo": (2, 0, 0, 0)}.items():
        for pair, grade in zip(judging.pairs, grades, strict=False):
            judging.label(workbench.Assessor(name), pair, grade)
    workbench.close_pool(judging)
    workbench.export(workbench.reanalyse(run, corrected_as_of="now"), "brief", tmp_path / "b.html")
    # Chance gives 1/2 * 1/4 + 1/2 * 3/4 = 1/2, so kappa is (3/4 - 1/2) / (1 - 1/2).
    assert "Ann and Bo agreed on 3 of 4 grades (kappa 0.50," in unescape((tmp_path / "b.html").read_text("utf-8"))


def test_the_demo_ends_in_one_screen_with_the_result_and_the_next_step(sealed_sample):
    lines = to_text(Demo(sealed_sample.folder, sealed_sample.study), 100).splitlines()
    assert len(lines) <= 24
    assert "scores best" in lines[0] and "workbench init" in lines[-1]


def test_a_large_run_prints_every_comparison(tmp_path):
    arms = "".join(f'[[arms]]\nname = "a{n}"\nkind = "baseline"\nbuilds_on = "baseline"\n' for n in range(21))
    lines = to_text(run_of(tmp_path, protocol=PROTOCOL + arms), 200).splitlines()
    assert sum(line.split()[:3] == ["a20", "baseline", "R@16"] for line in lines) == 1
