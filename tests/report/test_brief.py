import json

import pytest
from lxml import html

import workbench
from tests.report.conftest import HOSTILE
from tests.studies import PROTOCOL, tiny_study
from workbench.report import brief
from workbench.report.charts import questions_chart
from workbench.report.findings import Findings


def page_of(run):
    return html.fromstring(run.read("brief.html").decode())


def words(element):
    return " ".join(" ".join(element.itertext()).split())


def run_of(root, **files):
    path = tiny_study(root, **files)
    workbench.freeze(path)
    return workbench.run(path, notebook=False)


def test_it_opens_with_the_hypothesis_and_has_every_part(sealed_sample):
    page, record = page_of(sealed_sample), sealed_sample.record
    assert record.protocol.hypothesis in words(page.find(".//header"))
    assert [heading.text for heading in page.iter("h2")] == [
        "The arms",
        "The decision",
        "Results",
        "Differences",
        "Gains and losses, question by question",
        "What reached the reader",
        "Controls",
        "Evidence to verify",
        "Gaps",
        "Exposure",
        "Who labelled and wrote what",
        "Check it yourself",
        "Left to the data files",
    ]
    for expected in (
        *(reason for decision in record.analysis.decisions for reason in decision.reasons),
        *(binding.lineage_id for binding in record.manifests),
        record.results_digest,
        f"workbench run {record.protocol_digest}",
        "all model-labelled",
    ):
        assert expected in words(page)


def test_its_table_has_the_means_of_the_data_file_beside_their_counts(awkward_run):
    values = [row["nDCG@10"] or 0 for row in awkward_run.measures if row["arm"] == "bm25"]
    cells = [
        words(cell) for cell in page_of(awkward_run).xpath("//table[@aria-label='Means and counts']/tbody/tr[2]/*")
    ]
    assert cells[:2] == ["bm25", f"{sum(values) / 4:.3f}"]
    assert cells[-4:] == ["5", "4", "1", "1"]


def test_text_stays_text_and_the_page_needs_no_script_or_network(awkward_run):
    page = page_of(awkward_run)
    assert HOSTILE in words(page.find(".//header"))
    assert HOSTILE in [heading.text for heading in page.iter("h3")]
    assert not page.xpath("//script | //link | //img | //iframe | //*[@src] | //*[@href]")
    assert "url(" not in page.find(".//style").text


def test_a_ready_cut_passage_is_cited_by_its_id_since_it_has_no_page(awkward_run):
    places = [words(cell) for cell in page_of(awkward_run).xpath("//section[@class='question']//td[1]")]
    assert any(place.endswith("passage Part 6.(a)") for place in places)
    assert not any("page" in place for place in places)


def test_each_chart_has_text(sealed_sample):
    charts = page_of(sealed_sample).xpath("//svg")
    assert len(charts) > 1
    for chart in charts:
        assert chart.get("aria-label") == chart.getnext().text


def test_evidence_has_its_rationale_and_page_and_only_a_public_address_is_a_link(tmp_path):
    addresses = {"open": "https://www.gov.uk/a.pdf", "script": "javascript:alert(1)", "inside": "http://10.0.0.7/b.pdf"}
    judged = "question_id,unit_id,grade\n01,open:2,2\n"
    path = tiny_study(tmp_path, judgments=judged, protocol=PROTOCOL.replace("../data/corpus.jsonl", "../sources"))
    (tmp_path / "sources").mkdir()
    for name in addresses:
        (tmp_path / "sources" / f"{name}.txt").write_text(
            f"1. A rule.\n\f2. Savings count, says {name}.\n3. The end.\n"
        )
    (tmp_path / "c.csv").write_text("document_id,url\n" + "".join(f"{name},{url}\n" for name, url in addresses.items()))
    path.write_text(path.read_text().replace("[questions]", 'catalogue = "../c.csv"\n[questions]'))
    workbench.freeze(path)

    page = page_of(workbench.run(path, notebook=False))

    assert set(page.xpath("//@href")) == {"https://www.gov.uk/a.pdf#page=2"}
    (row,) = page.xpath("//tr[.//a]")
    assert "page 2" in words(row[0])
    assert "savings" in words(row[1]).lower()


def test_a_run_without_judgments_says_so(tmp_path):
    protocol = PROTOCOL.replace('[judgments]\npath = "../data/judgments.csv"\nlabelled_by = "model"\n', "")
    text = words(page_of(run_of(tmp_path, protocol=protocol)))
    assert "None of the 4 questions has a positive judgment" in text
    assert "undecided" in text


def test_a_large_run_stays_under_a_megabyte_and_says_what_it_left_out(tmp_path):
    arms = "".join(f'[[arms]]\nname = "a{n}"\nkind = "length-aware"\nbuilds_on = "baseline"\n' for n in range(43))
    protocol = PROTOCOL.replace('["nDCG@10", "R@16"]', json.dumps([f"P@{k}" for k in range(1, 15)])) + arms
    questions = "question_id,text\n" + "".join(f"q{n},savings {'<&> ' * 2000}\n" for n in range(3))
    run = run_of(tmp_path, protocol=protocol, questions=questions)
    assert len(run.read("brief.html")) < 1_000_000
    assert "This page shows 40 of 45 arms and 13 of 15 measures." in words(page_of(run))


def test_a_brief_that_would_be_too_large_shows_less(sealed_sample, monkeypatch):
    findings = Findings.of_run(sealed_sample)
    full = len(brief.render_brief(findings).encode())
    monkeypatch.setattr(brief, "MAX_BRIEF_BYTES", full)
    assert len(brief.render_brief(findings).encode()) < full


@pytest.mark.parametrize(("count", "bars"), [(6, 4), (99_999, 133)])
def test_the_chart_of_questions_counts_them_all_and_draws_a_bounded_number(awkward_run, count, bars):
    changes = {f"<q{n}>": (0.5, 0.0, -0.25)[n % 3] for n in range(count)}
    chart = questions_chart(changes, awkward_run.record.analysis.comparisons[0], "AP")
    third = f"{count // 3:,}"
    assert f"better on {third} questions, the same on {third} and worse on {third}." in chart.description
    drawn = html.fromstring(chart.svg).xpath("//rect")
    assert len(drawn) == pytest.approx(bars, abs=1)
    assert (words(drawn[0]), words(drawn[-1])) == ("<q0>: +0.500", f"<q{count - 1}>: −0.250")


def test_one_scored_question_has_no_interval_anywhere(tmp_path):
    path = tiny_study(tmp_path, judgments="question_id,unit_id,grade\n01,1.10,2\n")
    workbench.freeze(path)
    run = workbench.run(path, notebook=False)
    [comparison] = run.to_json()["comparisons"]
    assert {(change["low"], change["high"]) for change in comparison["differences"]} == {(None, None)}
    assert "unknown" in repr(run)
    assert "One scored question gives no interval." in run.read("brief.html").decode()
    assert workbench.recompute(run).ok
