import copy
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench.errors import InputError
from workbench.evidence.external_hits import supersede

RCA = {"doc_type": "RCA", "finding_status": "formal_conclusion"}
CR = {"doc_type": "CR", "finding_status": "preliminary_assessment"}
#: Highest first.
TIERS = [
    [RCA],
    [{"doc_type": "RCA"}, {"doc_type": "ECA", "finding_status": "formal_conclusion"}],
    [CR],
    [{"doc_type": "OE", "finding_status": "fleet_experience"}],
    [{"doc_type": "OE"}],
    [
        {"doc_type": "LER"},
        {"doc_type": "CR", "finding_status": "formal_conclusion"},
        {"doc_type": "WO", "epistemic_class": "analyzes_past_degradation"},
    ],
]
KINDS = [(tier, kind) for tier, kinds in enumerate(TIERS) for kind in kinds]


def hit(name, kind, score=0.5, **metadata):
    return {"snippet_id": name, "support_score": score, "metadata": {"candidate_id": "c", **kind, **metadata}}


def view(*hits, policy="plant-records", **bundle):
    return supersede({"results": list(hits), **bundle}, policy).to_json()


def gone(*hits, **options):
    return {hit["snippet_id"] for hit in view(*hits, **options)["results"] if hit.get("superseded")}


def test_every_tier_supersedes_exactly_those_below_it():
    for tier, kind in KINDS:
        for other_tier, other in KINDS:
            expected = {"a"} if tier > other_tier else {"b"} if tier < other_tier else set()
            assert gone(hit("a", kind), hit("b", other)) == expected, (kind, other)


@pytest.mark.parametrize(
    "bystander",
    [
        {"doc_type": "CR"},
        {"doc_type": "CR", "finding_status": "observation_only"},
        {"doc_type": "SOP"},
        {"doc_type": ["RCA"]},
        RCA | {"epistemic_class": "monitors_performance"},
    ],
)
def test_other_classes_neither_supersede_nor_are_superseded(bystander):
    assert gone(hit("x", bystander), hit("rca", RCA)) == gone(hit("x", bystander), hit("ler", {"doc_type": "LER"}))
    assert gone(hit("x", bystander), hit("rca", RCA)) == set()


def test_case_and_outer_spaces_do_not_matter():
    loud = {
        "doc_type": " rca ",
        "finding_status": "Formal_Conclusion ",
        "epistemic_class": " ANALYZES_past_degradation",
    }
    assert gone(hit("a", loud), hit("b", {"doc_type": "eca", "epistemic_class": " "})) == {"b"}


def test_hits_are_grouped_by_the_linked_candidate_and_else_by_their_own():
    assert gone(hit("a", RCA), hit("b", CR, linked_candidate_id="other")) == set()
    assert gone(hit("a", RCA), hit("b", CR, candidate_id="other", linked_candidate_id="c")) == {"b"}
    assert gone(hit("a", RCA), hit("b", CR, linked_candidate_id="")) == {"b"}
    assert gone(hit("a", RCA, candidate_id=None), hit("b", CR, candidate_id=None), {"snippet_id": "bare"}) == set()


def test_a_hit_exactly_at_the_margin_is_superseded_and_one_beyond_it_stays():
    for hundredths in range(86):
        superior, at_margin = hundredths / 100, (hundredths + 15) / 100
        assert gone(hit("a", RCA, superior), hit("b", CR, at_margin)) == {"b"}
        assert gone(hit("a", RCA, superior), hit("b", CR, at_margin + 1e-7)) == set()


def test_a_more_relevant_hit_stays_and_says_against_what():
    result = view(hit("a", RCA, 0.1), hit("a2", RCA, 0.2345678), hit("b", CR, 0.91234567))
    assert result["results"][2] == hit("b", CR, 0.91234567) | {
        "supersession_relevance_retained": True,
        "supersession_relevance": 0.912346,
        "supersession_superior_relevance": 0.234568,
    }
    assert (result["supersession_applied"], result["supersession_relevance_retained_count"]) == (False, 1)


@pytest.mark.parametrize(
    ("score", "fields", "stays"),
    [
        (0.9, {"relevance_score": 0, "semantic_overlap": 0.9}, False),
        (0.1, {"relevance_score": "n/a", "semantic_overlap": 0.9, "on_point_score": 0.1}, True),
        (0.1, {"relevance_score": True, "semantic_overlap": float("nan")}, False),
        (0.1, {"relevance_score": None, "on_point_score": 1}, True),
        (0.9, {}, True),
        (None, {}, False),
    ],
)
def test_relevance_is_the_first_number(score, fields, stays):
    assert (gone(hit("a", RCA, 0.5), hit("b", CR, score, **fields)) == set()) == stays


def test_within_a_tier_only_a_dated_hit_older_than_the_newest_goes():
    assert gone(
        hit("old", CR, event_date="2024-03-01T13:00:00+02:00", document_date="2030-01-01"),
        hit("new", CR, event_time_start="soon", created_at="2024-03-01T12:00:00"),
        hit("tie", CR, timestamp_start="2024-03-01T07:00:00-05:00"),
        hit("zulu", CR, event_start="2024-03-01T12:00:00Z"),
        hit("day", CR, document_date="2024-03-01"),
        hit("undated", CR, event_date=20200101),
    ) == {"old", "day"}


@pytest.mark.parametrize(
    "written",
    ["2020", "2020-01", "2020/01/05", "5 January 2020", "Jan 5, 2020", "25/01/2020", "2020-01-05 10:00:00 UTC"],
)
def test_a_date_that_leaves_no_doubt_counts_before_a_later_field(written):
    old = hit("old", CR, event_date=written, created_at="2030-01-01")
    assert gone(old, hit("new", CR, event_date="2020-01-26")) == {"old"}


def test_a_time_of_day_is_never_dropped():
    morning = hit("morning", CR, event_date="2020-01-05T09:00z")
    assert gone(morning, hit("noon", CR, event_date="2020-01-05T12:00")) == {"morning"}
    assert gone(morning, hit("evening", CR, event_date="5 January 2020 18:00")) == set()


def test_an_ambiguous_date_is_not_guessed_and_gets_a_warning(capsys):
    assert gone(hit("new", CR, event_date="2024-03-01"), hit("old", CR, event_date="01/02/2020")) == set()
    assert "1 hit counted as undated, first hit 2" in capsys.readouterr().err


def test_dates_count_only_among_the_survivors_of_one_tier():
    result = view(
        hit("rca", RCA, 0.5, event_date="2001-01-01"),
        hit("newest but displaced", CR, 0.5, event_date="2030-01-01"),
        hit("kept", CR, 0.9, event_date="2020-01-01"),
        hit("older", CR, 0.9, event_date="2010-01-01"),
    )
    outcomes = [(hit.get("superseded_by"), hit.get("supersession_rule")) for hit in result["results"]]
    assert outcomes == [(None, None), ("rca", "higher-tier"), (None, None), ("kept", "newer")]
    assert (result["supersession_count"], result["supersession_relevance_retained_count"]) == (2, 1)


def test_a_superseded_hit_keeps_its_place_and_loses_its_score_and_support():
    bundle = {"results": [hit("b", CR, 0.6, support_role="supporting"), hit("a", RCA)], "run": {"id": 7}}
    before = copy.deepcopy(bundle)
    assert supersede(bundle).to_json() == {
        "results": [
            hit("b", CR, 0, support_role="contextual", superseded_downgrade=True)
            | {"superseded": True, "support_score_original": 0.6}
            | {"superseded_by": "a", "supersession_rule": "higher-tier"},
            hit("a", RCA),
        ],
        "run": {"id": 7},
        "supersession_applied": True,
        "supersession_count": 1,
        "supersession_relevance_retained_count": 0,
        "supersession_policy_version": "plant-records/1",
    }
    assert bundle == before
    assert (
        view(hit("b", CR, support_role="contradicting"), hit("a", RCA))["results"][0]["metadata"]
        == (hit("b", CR, support_role="contradicting")["metadata"])
    )


def test_summary_rows_follow_the_remaining_supporting_hits_of_every_class():
    stale = {"best_support_score": 9, "supporting_count": 9, "supporting_snippet_ids": ["x"], "best_source_tier": "was"}
    rows = [{"candidate_id": name, "note": name, **stale} for name in ("c", "untiered", "none")]
    hits = [
        hit("cr", CR, 0.8, support_role="supporting", source_tier="cr"),
        hit("rca", RCA, 0.7, support_role="supporting", source_tier="first"),
        hit("sop", {"doc_type": "SOP"}, 0.7, support_role="supporting", source_tier="last"),
        hit("against", {}, 0.99, support_role="contradicting"),
        hit("lone", {}, 0.3, support_role="supporting", candidate_id="untiered"),
    ]
    summary = view(*hits, candidate_evidence_summary=rows)["candidate_evidence_summary"]
    assert [list(row.values()) for row in summary] == [
        ["c", "c", 0.7, 2, ["rca", "sop"], "last"],
        ["untiered", "untiered", 0.3, 1, ["lone"], "was"],
        ["none", "none", 0, 0, [], "was"],
    ]
    assert view(*hits[1:], candidate_evidence_summary=rows)["candidate_evidence_summary"] == rows


@st.composite
def bundles(draw):
    fields = {
        "candidate_id": st.sampled_from(["c", "d", None]),
        "event_date": st.sampled_from([None, "2020-01-01", "2021-01-01", "2021-01-01T00:00Z"]),
        "support_role": st.sampled_from(["supporting", "contextual"]),
        "source_tier": st.sampled_from([None, "plant", "fleet"]),
    }
    drawn = st.tuples(st.sampled_from(KINDS), st.integers(0, 20), st.fixed_dictionaries(fields))
    rows = draw(st.lists(drawn, min_size=4, max_size=14))
    hits = [hit(f"s{n}", kind, score / 20, **metadata) for n, ((_, kind), score, metadata) in enumerate(rows)]
    return {"results": hits, "candidate_evidence_summary": [{"candidate_id": "c"}, {"candidate_id": "d"}]}


@given(bundles())
def test_applying_it_twice_equals_applying_it_once(bundle):
    once = supersede(bundle).to_json()
    assert supersede(once).to_json() == once


@given(bundles(), st.randoms())
def test_the_order_of_hits_does_not_change_who_is_superseded_or_by_whom(bundle, random):
    shuffled = random.sample(bundle["results"], len(bundle["results"]))
    assert sorted(view(*shuffled)["results"], key=str) == sorted(view(*bundle["results"])["results"], key=str)


def test_another_policy_starts_from_the_original_hits():
    hits = [hit("a", RCA), hit("b", CR, support_role="supporting")]
    assert supersede(view(*hits), "guidance").to_json()["results"] == hits


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        ({"doc_type": "chapter", "effective": "2020-04"}, {"other"}),
        ({"doc_type": "chapter", "effective": "2026"}, {"chapter"}),
        ({"doc_type": "amendment"}, {"other"}),
        ({"doc_type": "amendment", "effective": "2026-01-01"}, set()),
        ({"doc_type": "memo", "effective": "2026-01-01"}, set()),
        ({"doc_type": "chapter", "captured": "2030-01-01"}, set()),
    ],
)
def test_guidance_prefers_the_current_text_and_never_compares_dates_of_two_roles(other, expected):
    chapter = hit("chapter", {"doc_type": "chapter", "effective": "2024-04-08"}, 0.1, paragraph="12")
    assert gone(chapter, hit("other", other, 0.9, paragraph="12"), policy="guidance") == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[]", '"results" is a list'),
        ('{"results": {}}', '"results" is a list'),
        ('{"results": [', "not valid JSON"),
        ('{"results": [{"snippet_id": "a"}, 3]}', "hit 2: it is not an object"),
        ('{"results": [{}]}', 'hit 1: it has no "snippet_id"'),
        ('{"results": [{"snippet_id": "a", "support_score": "0.9"}]}', '"support_score" is not a number'),
        ('{"results": [{"snippet_id": "a", "metadata": []}]}', '"metadata" is not an object'),
        ('{"results": [{"snippet_id": "a", "metadata": {"candidate_id": ["c"]}}]}', "is not one id"),
        ('{"results": [], "candidate_evidence_summary": {}}', "is not a list"),
        ('{"results": [], "candidate_evidence_summary": [{}]}', "row 1 of"),
        ('{"results": [], "deep": ' + "[" * 400 + "]" * 400 + "}", "nested too deeply"),
    ],
)
def test_a_malformed_bundle_is_refused_with_its_file_and_cause(tmp_path, content, message):
    (tmp_path / "hits.json").write_text(content)
    with pytest.raises(InputError, match=f"^hits.json.*{message}"):
        supersede(tmp_path / "hits.json")


def test_a_policy_can_be_declared_alone_or_in_a_protocol(tmp_path):
    declared = 'name = "reports-first"\ngroup_by = ["candidate_id"]\ntiers = [[{doc_type = "CR"}]]\n'
    for content in (declared, f"[evidence.policy]\n{declared}"):
        (tmp_path / "policy.toml").write_text(content)
        assert gone(hit("a", RCA), hit("b", CR), policy=tmp_path / "policy.toml") == {"a"}
    (tmp_path / "policy.toml").write_text(declared + "margn = 0.1")
    with pytest.raises(InputError, match=r'unknown key "margn"\. Did you mean "margin"'):
        view(policy=tmp_path / "policy.toml")
    with pytest.raises(InputError, match='Did you mean "guidance"'):
        view(policy="guidence")


def test_the_command_prints_the_new_bundle_and_needs_no_study(cli, tmp_path):
    (tmp_path / "hits.json").write_text(json.dumps({"results": [hit("a", RCA), hit("b", CR)]}), encoding="utf-8-sig")
    assert cli("supersede", "hits.json", "--json", cwd=tmp_path).json["results"][1]["superseded"] is True
    assert "1 of 2 hits superseded" in repr(supersede(tmp_path / "hits.json"))


def test_a_policy_that_finds_no_group_says_so():
    bundle = {"results": [hit("a", RCA), hit("b", CR)]}
    assert "No hit has paragraph in its metadata" in repr(supersede(bundle, "guidance"))
    assert "No hit has" not in repr(supersede(bundle))
