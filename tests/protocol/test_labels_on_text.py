"""Judgments as quotations and as exact spans, from the file to the brief."""

import csv
import zipfile

import pytest
from lxml import html

import workbench
from tests.recomputation.forgery import forge
from tests.studies import PROTOCOL, edit, files_of, tiny_study
from workbench.protocol.opened import OpenProtocol

PAGES = [
    "Savings\n\n1. Savings above £6,000 reduce the award. A “tariff income” is as-\nsumed for the rest.\n\n"
    "2. A stay abroad ends the award after four weeks. The office must be told.\n\n3. A stay in hospital does not end",
    "the award, however long it lasts. The office must be told.\n",
]
QUESTIONS = "question_id,text\nq1,savings tariff income\nq2,stay abroad\nq3,hospital\n"
QUOTED = ["question_id", "document_id", "quote", "grade"]
SPANNED = ["question_id", "document_id", "page", "start", "end", "grade"]
TARIFF = ["q1", "rules", 'A "tariff income"  is assumed for the rest.', 2]


def offsets(page, words):
    start = PAGES[page - 1].encode().index(words.encode())
    return [page, start, start + len(words.encode())]


def write(path, rows):
    with (path.parents[1] / "data/judgments.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)


def study_with(root, rows, extent="start", tables=""):
    protocol = PROTOCOL.replace("corpus.jsonl", "rules.txt").replace('"R@16"', '"SpanR@4096", "SpanP@100"')
    protocol = protocol.replace('"model"', f'"model"\nextent = "{extent}"')
    path = tiny_study(root, questions=QUESTIONS, protocol=protocol + tables)
    (root / "data/rules.txt").write_text("\f".join(PAGES), encoding="utf-8")
    write(path, rows)
    return path


def run_of(path, reason=None):
    workbench.freeze(path, reason=reason)
    return workbench.run(path, notebook=False)


def labelled(run):
    opened = OpenProtocol(run.store, run.record.protocol_digest)
    return {key: [list(place[1:]) for place in text.places] for key, text in opened.scorer.labelled.items()}


def recomputes(run, **study):
    stages = workbench.recompute(run, **study).review.stages
    return all(stage.agrees for stage in stages if stage.stage in ("measures", "tests", "decision"))


def test_a_quotation_labels_exactly_its_text_also_over_a_page_break(tmp_path):
    rows = [QUOTED, TARIFF, ["q3", "rules", "does not end the award", 1]]
    run = run_of(study_with(tmp_path, rows, tables='[decision]\nmeasure = "SpanR@4096"\n'))
    assert labelled(run) == {
        "q1": [offsets(1, "A “tariff income” is as-\nsumed for the rest.")],
        "q3": [offsets(1, "does not end"), offsets(2, "the award")],
    }
    assert run.arms["bm25"]["SpanR@4096"] == 1
    assert recomputes(run)
    chart = html.fromstring(run.read("brief.html")).xpath("//h2[.='Recall against bytes read']/following::figure")[0]
    assert len(chart.findall(".//polyline")) == 2
    assert "4,096 bytes: baseline 1.000 and 1.000; bm25 1.000 and 1.000" in chart.findtext("figcaption")


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (["rules", "A stay abroad ends the award after six weeks"], r"(?s)is not in .*nearest.*page 1.*after four"),
        (["rules", "The office must be told"], r"(?s)occurs 2 times.*page 1, start .*page 2, start 34"),
        (["rulez", "A stay abroad"], 'no document "rulez". Did you mean "rules"'),
        (["rules", ""], '"quote" is empty'),
    ],
)
def test_a_quotation_without_one_place_is_refused_with_its_row_and_the_nearest(tmp_path, row, message):
    path = study_with(tmp_path, [QUOTED, TARIFF, ["q2", *row, 1]])
    before = files_of(tmp_path)
    with pytest.raises(workbench.InputError, match=message) as refusal:
        workbench.freeze(path)
    assert str(refusal.value).startswith("judgments.csv, row 3: ")
    assert files_of(tmp_path) == before


def test_the_brief_gives_the_number_and_sizes_of_each_arms_chunks(tmp_path):
    run = run_of(study_with(tmp_path, [QUOTED, TARIFF], tables='cut = { kind = "window", bytes = 100 }\n'))
    row = html.fromstring(run.read("brief.html")).xpath("//table[contains(@aria-label, 'chunks')]/tbody/tr")[-1]
    assert [cell.text_content() for cell in row] == ["bm25", "3", str(len("".join(PAGES).encode()) - 200), "100", "100"]
    assert recomputes(run)


def test_a_page_chooses_among_the_places_of_a_quotation(tmp_path):
    rows = [[*QUOTED, "page"], *(["q2", "rules", "The office must be told", 1, page] for page in (1, 2))]
    assert labelled(run_of(study_with(tmp_path, rows))) == {"q2": [offsets(p, rows[1][2]) for p in (1, 2)]}


@pytest.mark.parametrize(("extent", "units"), [("start", 1), ("span", 2)])
def test_a_span_that_crosses_units_credits_each_or_says_that_it_does_not(tmp_path, extent, units):
    run = run_of(study_with(tmp_path, [SPANNED, ["q2", "rules", *offsets(1, "told.\n\n3. A stay"), 1]], extent))
    assert len(OpenProtocol(run.store, run.record.protocol_digest).judgments) == units
    assert ("1 of 1 judgments cross into another unit" in "".join(run.to_json()["notices"])) is (extent == "start")
    assert recomputes(run)


@pytest.mark.parametrize(
    ("stage", "file", "change"),
    [
        ("measures", "measures.jsonl", lambda lines: lines[0].update({"SpanP@100": 0.99})),
        (
            "decision",
            "run.json",
            lambda lines: lines[0]["analysis"]["comparisons"][0].update(qualifications_dropped=None),
        ),
    ],
)
def test_recomputing_catches_a_forged_span_measure_and_a_withheld_list_of_losses(tmp_path, stage, file, change):
    forged = forge(run_of(study_with(tmp_path, [QUOTED, TARIFF])), file, change)
    assert [each.stage for each in workbench.recompute(forged, study=tmp_path).review.differing] == [stage]


def test_an_exact_span_needs_an_end(tmp_path):
    with pytest.raises(workbench.InputError, match=r"row 2: .* Give it an end"):
        workbench.freeze(study_with(tmp_path, [SPANNED, ["q2", "rules", 1, 20, "", 1]], "span"))


def test_a_quotation_follows_an_edit_of_its_page_and_the_old_run_keeps_its_figures(tmp_path):
    path = study_with(tmp_path, [QUOTED, TARIFF])
    first = run_of(path)
    edit(tmp_path / "data/rules.txt", "Savings above", "Savings and shares above")
    second = run_of(path, "The rule was amended")
    assert labelled(second)["q1"][0][1] == labelled(first)["q1"][0][1] + len(" and shares")
    again = workbench.reanalyse(first, corrected_as_of="now")
    assert (again.record.manifests[1].version, again.arms) == (2, first.arms)
    assert recomputes(again.folder, study=tmp_path)


def test_a_replacement_may_quote_and_a_reanalysis_scores_it(tmp_path):
    path = study_with(tmp_path, [QUOTED, TARIFF])
    run = run_of(path)
    write(path, [QUOTED, TARIFF, ["q2", "rules", "four weeks", 1]])
    workbench.replace_manifest(
        "judgments.csv", tmp_path / "data/judgments.csv", supersedes=1, reason="late-entry", by="Kim", study=tmp_path
    )
    again = workbench.reanalyse(run, corrected_as_of="now")
    assert {(one.question_id, one.after) for one in again.record.moved if one.measure == "SpanP@100"} == {("q2", 0.1)}
    assert workbench.verify(again.folder, study=tmp_path).ok and recomputes(again.folder, study=tmp_path)


def test_a_bundle_without_text_holds_no_quotation_and_still_recomputes_the_measures(tmp_path):
    run = run_of(study_with(tmp_path, [QUOTED, ["q2", "rules", "ends the award after four weeks", 1]]))
    workbench.bundle(run, tmp_path / "run.zip", without_text=True)
    with zipfile.ZipFile(tmp_path / "run.zip") as bundle:
        assert not any(b"after four weeks" in bundle.read(name) for name in bundle.namelist())
    assert recomputes(tmp_path / "run.zip")


@pytest.mark.parametrize("measure", ["SpanR@100", "answer_delivered", "qualifications_retained"])
def test_each_can_decide_a_run_and_a_sweep(tmp_path, measure):
    quotes = [("q1", "tariff income"), ("q2", "four weeks"), ("q3", "however long")]
    rows = [[*QUOTED, "role"], *([key, "rules", quote, 2, "answers"] for key, quote in quotes)]
    rows += [
        [key, "rules", quote, 1, "requires"] for key, quote in [("q2", "£6,000"), ("q2", "hospital"), ("q3", "abroad")]
    ]
    tables = f'[decision]\nmeasure = "{measure}"\n[sweep]\narm = "bm25"\nfolds = 2\ngrid = {{ b = [0.1, 0.9] }}\n'
    path = study_with(tmp_path, rows, tables=tables)
    run = run_of(path)
    assert 0 < workbench.sweep(path).record.untuned == pytest.approx(run.arms["bm25"][measure])
    assert recomputes(run)


@pytest.mark.parametrize(
    ("header", "row", "cause"),
    [
        (["question_id", "unit_id", "grade"], ["rules"], "That is the id of a document"),
        (["question_id", "unit_id", "grade"], ["rule:2"], 'The corpus has ids such as "rules:'),
        (SPANNED, ["rules.txt", 1, 0, 5], 'without the suffix. Did you mean "rules"'),
        (SPANNED, ["rules", 7, 0, 5], "no such page"),
        (SPANNED, ["rules", 2, 900, 905], "has only 59 bytes"),
    ],
)
def test_judgments_that_name_nothing_are_refused_with_the_first_row_and_the_cause(tmp_path, header, row, cause):
    path = study_with(tmp_path, [header, ["q1", *row, 0], ["q2", *row, 2], ["q3", *row, 1]])
    with pytest.raises(workbench.InputError, match=f"judgments.csv, row 3: no positive judgment names .*{cause}"):
        workbench.freeze(path)
    assert not (tmp_path / "store/records").exists()


def test_many_judgments_that_no_arm_can_earn_are_named_beside_the_means(tmp_path):
    path = study_with(
        tmp_path, [[*QUOTED, "unit_id"], [*TARIFF, ""], ["q2", "", "", 1, "gone"], ["q3", "rules", "Abroad", 1, ""]]
    )
    edit(path, "rules.txt", "rules.md")
    (tmp_path / "data/rules.md").write_text(f"# Rules\n\n## Abroad\n\n### Money\n\n{PAGES[0]}", encoding="utf-8")
    run = run_of(path)
    unusable, on_headings = run.to_json()["warnings"]
    assert unusable.startswith("1 of 3 positive judgments are unusable") and unusable.endswith('"q2", gone.')
    assert on_headings.startswith("1 of 3 positive judgments lie on headings")
    blocks = list(run.blocks())
    means = next(
        at for at, block in enumerate(blocks) if getattr(block, "title", "") == "Means over the scored questions"
    )
    assert blocks[means + 1 : means + 3] == [unusable, on_headings]
    box = html.fromstring(run.read("brief.html")).xpath("//table[@aria-label='Means and counts']/following::div")[0]
    assert [line.text for line in box] == [unusable, on_headings]
    assert workbench.reanalyse(run, corrected_as_of="now").to_json()["warnings"] == [unusable, on_headings]
