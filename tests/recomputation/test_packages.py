"""Packages and supersession, by the product and by the second implementation."""

import json
import random
import re
import tomllib
from itertools import product

import pytest

import workbench
from tests.conftest import ROOT
from tests.recomputation.test_recompute import differing, run_of
from workbench.evidence import builder, closure, filling, supersession
from workbench.evidence.conventions import VERSION_1
from workbench.evidence.stages import STAGES

SPECIFICATION = (ROOT / "docs/spec/packages.md").read_text(encoding="utf-8")
WORDS = 'ferry fare grant "pilot" harbour storm 船 é\\ £5 weekly rate lodger means crossing'.split()  # noqa: SIM905
QUESTIONS = [
    "ferry fare",
    "What is a lodger?",
    "Given these fares, Maps or Mail?",
    "greenfly storm",
    "HG harbour grant",
]
CATALOGUE = """document_id,family,doc_type,scope,effective,published,issued
new,F,chapter,Maps,2024-01-01,,5 May 2020
old,F,chapter,Mail,2020,2019,2021-01-01T09:00 UTC
undated,F,chapter,,,,
archive,F,archive,Maps;Mail,,2030,2021
"""
VOCABULARY = "concept,label,alias,type\nhg,Harbour Grant,HG,Benefit\nhs,Heavy Goods,HG,\nferry,Ferry,crossing,\n"
PROFILES = [{"id": "p", "when_all": ["ferry"], "requires": [{"unit_id": "new:1"}]}]
POLICIES = [
    '"guidance"',
    '{name = "p", group_by = ["label"], tiers = [[{scope = "maps"}]], margin = 0.2, date_fields = ["issued"]}',
]


def write(root, protocol, files):
    for name, text in (files | {"p.toml": protocol}).items():
        (root / "protocols" / name).parent.mkdir(parents=True, exist_ok=True)
        (root / "protocols" / name).write_text(text, encoding="utf-8")
    return root / "protocols/p.toml"


def random_study(root, seed, stages=STAGES, budget=None):
    """Four editions of twelve linked paragraphs, with an arm that ranks them at random."""
    chance = random.Random(seed)
    base = [chance.choices(WORDS, k=chance.choice([3, 8, 8, 30, 400])) for _ in range(12)]
    files, ids = {}, []
    for name in ("new", "old", "undated", "archive"):
        texts = [" ".join(words + chance.choices(WORDS, k=chance.randrange(2))) for words in base]
        files[f"sources/{name}.txt"] = "".join(f"{n}. The {text}.\n\n" for n, text in enumerate(texts, 1))
        ids += [f"{name}:{n}" for n in range(1, 13)]
    kinds = ["requires", "update", "exception", "references", "references", "definition", "scope-mismatch"]
    links = {tuple(chance.sample(ids, 2)): chance.choice(kinds) for _ in range(90)}
    hits = [(q, unit, n) for q in range(5) for n, unit in enumerate(chance.sample(ids, 20), 1)]
    lines = [f"q{q},{unit},Says {chance.choice(['ferry fare', 'Treasury'])}.\n" for q, unit, _ in hits[::7]]
    files |= {
        "documents.csv": CATALOGUE,
        "vocabulary.csv": VOCABULARY,
        "profiles.json": json.dumps(PROFILES),
        "links.csv": "source,target,relation\n" + "".join(f"{a},{b},{kind}\n" for (a, b), kind in links.items()),
        "questions.csv": "question_id,text\n" + "".join(f'q{n},"{text}"\n' for n, text in enumerate(QUESTIONS)),
        "random.run": "".join(f"q{q} Q0 {unit} {n} {21 - n} x\n" for q, unit, n in hits),
        "why.csv": "question_id,unit_id,rationale\n" + "".join(lines),
    }
    protocol = f"""
        name = "p"
        corpus.sources = "sources"
        corpus.catalogue = "documents.csv"
        corpus.vocabulary = "vocabulary.csv"
        corpus.profiles = "profiles.json"
        corpus.links = "links.csv"
        questions.path = "questions.csv"
        budget.candidates = {chance.choice([3, 12])}
        budget.package_bytes = {budget or chance.choice([256, 900, 2000, 4000, 9000, 30000])}
        evidence.closure_depth = {chance.choice([1, 2, 2, 3])}
        evidence.closure_units = {chance.choice([1, 4, 24])}
        evidence.policy = {POLICIES[seed % 2]}
        evidence.rationales = "why.csv"
        stages = {{{", ".join(f"{name} = {version}" for name, version in stages.items())}}}
        arms = [{{name = "cards", kind = "cards"}}, {{name = "random", kind = "external", path = "random.run"}}]
    """
    return write(root, protocol, files)


@pytest.mark.parametrize(("seed", "versions"), list(enumerate(product((1, 2), repeat=4))))
def test_the_two_implementations_agree_under_every_mixture_of_versions(tmp_path, seed, versions):
    checked = workbench.recompute(run_of(random_study(tmp_path, seed, dict(zip(STAGES, versions, strict=True)))))
    assert differing(checked) == {}
    assert (checked.agrees("packages"), checked.agrees("supersession")) == (True, True)


@pytest.mark.parametrize(
    ("stage", "module", "name", "fault"),
    [
        ("packages", closure, "QUALIFYING", frozenset({"requires", "update"})),
        ("packages", filling, "NEIGHBOURS", 1),
        ("packages", builder, "OMISSIONS_BYTES", 0),
        ("supersession", supersession, "_is_newer", lambda hit, other, policy: hit.hit_id > other.hit_id),
    ],
)
def test_a_fault_in_the_product_is_caught_while_it_is_still_there(tmp_path, monkeypatch, stage, module, name, fault):
    monkeypatch.setattr(module, name, fault)
    run = run_of(random_study(tmp_path, seed=0, budget=9000))
    assert workbench.verify(run).ok
    assert "recomputing gives" in differing(workbench.recompute(run))[stage].explanation


def test_a_copy_of_a_ranking_gets_the_same_packages_as_the_arm_that_made_it(run, study):
    protocol = study / "protocols/sample.toml"
    arms = [arm.name for arm in run.record.protocol.arms]
    for arm in arms:
        rankings = [ranking for ranking in run.rankings if ranking.arm == arm]
        rows = [f"{r.question_id} Q0 {unit} {n} {-n} x\n" for r in rankings for n, unit in enumerate(r.unit_ids, 1)]
        (study / f"{arm}.run").write_text("".join(rows))
        table = f'\n[[arms]]\nname = "copy-{arm}"\nkind = "external"\npath = "../{arm}.run"\n'
        protocol.write_text(protocol.read_text() + table)
    lines = list(run_of(protocol, reason="Copies").lines("packages.jsonl"))
    assert [line | {"arm": f"copy-{line['arm']}"} for line in lines[: len(lines) // 2]] == lines[len(lines) // 2 :]


def test_the_specification_gives_the_conventions_of_version_1():
    assert tomllib.loads(re.search(r"```toml\n(scope_noun.*?)```", SPECIFICATION, re.S)[1]) == VERSION_1.model_dump()


def test_freezing_settles_the_conventions_and_reads_no_hit_past_the_depth(tmp_path):
    protocol = random_study(tmp_path, seed=0)
    protocol.write_text("depth = 16\n" + protocol.read_text())
    frozen = workbench.freeze(protocol).protocol
    assert frozen.evidence["conventions"]["scope_noun"] == "benefit"
    assert frozen.evidence["further_hits"] == min(8, 16 - frozen.candidates)


def test_the_worked_package_of_the_specification_is_what_the_product_delivers(tmp_path):
    source, delivered = re.findall(r"```(?:text|json)\n(.*?)```", SPECIFICATION.split("## A worked package")[1], re.S)
    protocol = """
        name = "p"
        corpus = { sources = "h.txt", links = "links.csv" }
        questions = { path = "q.csv" }
        budget = { candidates = 2, package_bytes = 1200 }
        arms = [{ name = "bm25", kind = "length-aware" }]
    """
    links = "source,target,relation\nh:2,h:3,exception\nh:2,h:1,references\n"
    path = write(
        tmp_path, protocol, {"h.txt": source, "links.csv": links, "q.csv": "question_id,text\nq,mooring fee\n"}
    )
    workbench.freeze(path)
    package = workbench.ask(path, "mooring fee")
    assert package.to_json() == json.loads(delivered)
    assert f"of {package.record.bytes:,} bytes" in SPECIFICATION


def test_a_provision_is_delivered_with_its_citation(tmp_path):
    articles = [
        f"Article {n}\n{name}\n\n1. Every {name} is registered.\n\n2. Every {name} is insured.\n\n"
        for n, name in enumerate(("Ferry", "Barge", "Yacht"), 1)
    ]
    protocol = 'name = "p"\ncorpus.sources = "law.txt"\nquestions.path = "q.csv"\narms = [{name = "a", kind = "cards"}]'
    law = "Whereas:\n\n(1) Boats sink.\n\n(2) Storms are frequent.\n\n(3) Wrecks cost money.\n\n" + "".join(articles)
    path = write(tmp_path, protocol, {"law.txt": law, "q.csv": "question_id,text\nq,storms\n"})
    assert differing(workbench.recompute(run_of(path))) == {}
    package = workbench.ask(path, "storms")
    assert package.to_json()["units"][0]["citation"] == "Recital 2"
    assert "Recital 2, page 1" in repr(package)
