import workbench
from tests.studies import PROTOCOL, tiny_study


def test_a_superseded_hit_is_listed_once_with_its_rule_and_arms(tmp_path):
    (tmp_path / "data/manual").mkdir(parents=True)
    for name, means in {"old": "by cheque", "new": "in cash"}.items():
        edition = f"# Fares\n\n1. The ferry fare is refunded {means}.\n\n2. Nobody is paid twice.\n"
        (tmp_path / f"data/manual/{name}.md").write_text(edition)
    (tmp_path / "data/documents.csv").write_text("document_id,family,effective\nold,F,2020-01-01\nnew,F,2024-01-01\n")
    protocol = tiny_study(
        tmp_path,
        protocol=PROTOCOL.replace('corpus.jsonl"]', 'manual"]\ncatalogue = "../data/documents.csv"'),
        questions="question_id,text\n01,ferry fare\n",
        judgments="question_id,unit_id,grade\n01,new:1,2\n",
    )
    workbench.freeze(protocol)
    run = workbench.run(protocol, notebook=False)
    assert workbench.supersessions(run).to_json() == [
        {
            "question_id": "01",
            "unit_id": "old:1",
            "superseded_by": "new:1",
            "rule": "guidance/1: newer",
            "arms": list(run.arms),
            "doc_type": None,
            "date": "effective 2020-01-01",
            "relevance": dict.fromkeys(run.arms, 15 / 16),
            "superior_doc_type": None,
            "superior_date": "effective 2024-01-01",
            "superior_relevance": dict.fromkeys(run.arms, 1),
        }
    ]


def test_a_run_without_one_says_so(tmp_path):
    workbench.freeze(protocol := tiny_study(tmp_path))
    assert "No hit was superseded" in str(workbench.supersessions(workbench.run(protocol, notebook=False)))


def test_the_sample_supersedes_its_old_rule_on_cars_in_every_arm(sealed_sample):
    [row] = (
        row
        for row in workbench.supersessions(sealed_sample).to_json()
        if row["question_id"] == "q19" and "13051" in row["unit_id"]
    )
    assert (row["unit_id"], row["superseded_by"]) == ("ism-pages-2027:13051", "ism-chapter-13:13051")
    assert row["arms"] == list(sealed_sample.arms)
    assert not any(gap.kind == "newer-version" for package in sealed_sample.packages for gap in package.gaps)


def test_a_bundles_table_is_whole_and_has_the_relevance_and_dates_that_decided():
    report = {"candidate_id": "seal", "doc_type": "RCA", "relevance_score": 0.25}
    hits = [
        {"snippet_id": f"r{year}", "metadata": report | {"event_date": f"{year}-01-01"}} for year in range(1950, 2000)
    ]
    view = workbench.supersede({"results": hits})
    assert "r1998" in view._repr_html_()
    row = view.to_frame().iloc[48]
    assert (row["relevance"], row["date"], row["by"]) == (0.25, "event_date 1998-01-01", "r1999")
