import workbench
from tests.studies import edit, tiny_study


def test_compare_names_what_differs_and_how_far_the_rankings_agree(tmp_path):
    protocol = tiny_study(tmp_path)
    workbench.freeze(protocol)
    first = workbench.run(protocol, notebook=False)
    same = workbench.compare(first, workbench.bundle(first, tmp_path / "first.zip").path)
    assert same.same_results
    assert not any(same.differences.values())

    edit(protocol, 'kind = "length-aware"', 'kind = "length-aware"\nb = 0')
    edit(tmp_path / "data/judgments.csv", "q3,007,1\n", "")
    workbench.freeze(protocol, reason="No length")
    found = workbench.compare(first, workbench.run(protocol, notebook=False)).to_json()
    assert found["settings"] == ["arms.bm25.b: 0.75 -> 0"]
    assert found["inputs"] == ["judgments.csv (judgments.path) has changed"]
    assert len(found["manifests"]) == 1
    # Without length, the two questions whose hits tie take the file's order.
    assert [(row["arm"], row["identical"], row["overlap@10"]) for row in found["rankings"]] == [
        ("baseline", 4, 1),
        ("bm25", 2, 1),
    ]


def test_rankings_that_differ_only_in_depth_are_identical(tmp_path):
    protocol = tiny_study(tmp_path)
    workbench.freeze(protocol)
    first = workbench.run(protocol, notebook=False)
    edit(protocol, 'measures = ["nDCG@10", "R@16"]', 'measures = ["P@1"]\ndepth = 1')
    protocol.write_text(protocol.read_text() + "[budget]\ncandidates = 1\n[decision]\nmeasure = 'P@1'\n")
    workbench.freeze(protocol, reason="Shallow")
    found = workbench.compare(first, workbench.run(protocol, notebook=False))
    assert [row["identical"] for row in found.agreement] == [4, 4]
    assert "differ in depth" in found.notices[-1]
