"""Every kind of result, made as a user makes it, in a notebook's eyes."""

import pkgutil
import tomllib
from importlib import import_module
from inspect import isabstract

import pandas as pd
from lxml import html

import workbench
from tests.cards.test_generate import card
from tests.debates.studies import HOSPITAL, corrected
from tests.models.scripted import ScriptedServer
from tests.studies import edit
from tests.widgets.reading import AWKWARD
from workbench.cards.generate import generate_cards
from workbench.debates.standing import standing
from workbench.display import NO_MATHS, Result
from workbench.judging.assessing import Assessor
from workbench.judging.first_pass import model_judges
from workbench.judging.labelling import next_unit
from workbench.judging.missed import add_to_pool, search_corpus
from workbench.judging.pools import list_pools
from workbench.protocol.card_review import card_error_rates
from workbench.runs.rescoring import preview
from workbench.study.demo import Demo
from workbench.study.lab import LabExit
from workbench.trials.execute import trial
from workbench.trials.grading import grade_claim
from workbench.trials.rationales import model_rationales
from workbench.widgets import guided

MORE = """
[[arms]]
name = "semantic"
kind = "semantic-cards"
builds_on = "cards"

[sweep]
arm = "stemmed"
folds = 2
grid = { k1 = [0.5, 1.2] }
"""


def kinds(base=Result):
    for kind in base.__subclasses__():
        if kind.__module__.startswith("workbench.") and not isabstract(kind) and kind.__name__[0] != "_":
            yield kind
        yield from kinds(kind)


def of_a_run(run):
    corpus, exploration = workbench.open_corpus(), workbench.explore(run)
    retriever = exploration.opened.retriever
    yield from (run, corpus, corpus.report, corpus.report.findings, exploration, exploration.ask(AWKWARD, ["cards"]))
    yield from (retriever.rankers.explain("cards", "hospital", retriever.collection.snapshot.positions[HOSPITAL]),)
    yield from (retriever.collection.semantic.report, card_error_rates(), workbench.compute(), workbench.sweep())
    sources = sorted(run.study.root.glob("data/sample/sources/*.txt"))
    yield from (workbench.carry("protocols/sample.toml"), workbench.changes(*sources[:2]))
    corpus.review(corpus.report.units[0], "wrong", AWKWARD)
    yield corpus.reviews()
    yield workbench.open_card_review("sample").show(HOSPITAL)
    yield from (workbench.ask("sample", f"hospital {AWKWARD}"), workbench.read("sample", HOSPITAL))
    yield from (workbench.verify(run), workbench.recompute(run), workbench.compare(run, run), workbench.bundle(run))
    yield from (workbench.export(run, "latex", "table.tex"), workbench.status(), workbench.supersessions(run))
    yield from (workbench.make_report(run, pairs=True, by="kind"), Demo(run.folder, run.study))
    yield from (workbench.gate(run, arm="cards", max_loss=0.1), workbench.links(["data/sample/sources"]))
    yield workbench.supersede({"results": [{"snippet_id": AWKWARD, "support_score": 1, "metadata": {}}]})


def of_a_review(run):
    yield workbench.comment(run.folder, author="Ada", text=f"{HOSPITAL} {AWKWARD}", label="refutation")
    yield (emission := workbench.run_once())
    yield (transcript := workbench.show_debate(emission.debate_ids[0]))
    yield from (transcript.facts, workbench.comments(), workbench.debate_status())
    yield from corrected(run)
    yield from (workbench.open_run(run), standing(run), preview(run, corrected_as_of="now"))
    yield workbench.view_manifest("sample-judgments", as_recorded=run)
    yield from (workbench.diff_manifest("sample-judgments"), workbench.check_manifests())


def of_a_pool(run):
    pool, ada = workbench.make_pool(run, questions=["q01"], depth=1, rejudge=True), Assessor("Ada")
    yield from (pool, list_pools(), next_unit(ada))
    yield from (search_corpus("q01", AWKWARD + " hospital"), add_to_pool(ada, "q01", 1, unit_id="ism-chapter-11:11020"))
    [sheet] = workbench.export_pool("pool.xlsx").files
    pd.read_excel(sheet, "Pool", engine="calamine", dtype=str).assign(grade=2).to_csv("back.csv", index=False)
    yield from (workbench.import_pool("back.csv", ada), workbench.close_pool())


def of_an_audit(run):
    pool = workbench.make_pool(run, questions=["q02", "q03"], depth=1, rejudge=True).judging
    yield workbench.audit_pool(2, pool=pool)
    for assessor in (Assessor(AWKWARD, "model"), Assessor("Ada")):
        for pair in pool.pairs:
            pool.label(assessor, pair, 1)
    yield workbench.estimate_pool(pool)


def of_models(run, source):
    file = run.study.root / "answers.toml"
    file.write_text(f'name = "a"\nhypothesis = "h"\nrun = "{run.run_id}"\narms = ["cards"]\n[[models]]\nname = "m"\n')
    with ScriptedServer(lambda _: {"claims": [{"text": AWKWARD, "citations": []}], "false_premise": False}) as server:
        yield from (trial(file, endpoint=server.url, **how) for how in ({"freeze_only": True}, {"dry_run": True}, {}))
    yield (turn := grade_claim(grader="Ada"))
    yield turn.next
    with ScriptedServer(lambda _: {"sentence": 1, "grade": 0}) as server:
        yield model_judges(None, server.endpoint())
    with ScriptedServer(lambda _: {"rationales": [{"unit_id": HOSPITAL, "rationale": "Hospital."}]}) as server:
        yield model_rationales(run, server.endpoint(), "why.csv", questions=["q01"])
    with ScriptedServer(card) as server:
        yield generate_cards([source], server.endpoint(), "cards.csv", sample=1)
    with ScriptedServer(lambda _: {"question": f"Why {AWKWARD}?", "sentence": 1}) as server:
        yield (written := workbench.generate_questions(source, server.endpoint(), "q.csv", "j.csv", count=1))
    yield written.held
    protocol = workbench.draft_protocol("bare", sources=source)
    yield workbench.explore(protocol=workbench.freeze(protocol).digest)


def test_every_result_displays_as_text_that_stays_text_and_gives_a_frame(tmp_path, monkeypatch):
    for module in pkgutil.walk_packages(workbench.__path__, "workbench."):
        if not module.name.endswith("__main__"):
            import_module(module.name)
    monkeypatch.chdir(tmp_path)
    new = workbench.init(tmp_path)
    edit(new.protocol, f'"{tomllib.loads(new.protocol.read_text())["hypothesis"]}"', f"'{AWKWARD}'")
    edit(new.protocol, "\n[decision]", MORE + "\n[decision]")
    results = [new, LabExit(0), guided(workbench.explore), workbench.draft_protocol(), workbench.freeze()]
    run, source = workbench.run(notebook=False), tmp_path / "data/sample/sources/ism-memo-02-31.txt"
    results += [*of_a_run(run), *of_a_review(run), *of_a_pool(run), *of_models(run, source), *of_an_audit(run)]

    assert {kind for kind in kinds() if not any(isinstance(each, kind) for each in results)} == set()
    for result in results:
        page = html.fragment_fromstring(result._repr_html_())
        assert NO_MATHS in page.get("class"), type(result)
        assert page.text_content().strip() and not page.xpath("//img | //script"), type(result)
        assert repr(result).strip() and " object at 0x" not in page.text_content(), type(result)
    # These tabulate problems, rejected output, reviewed cards and superseded hits, of which this study has none.
    empty = {type(result).__name__ for result in results if result.to_frame().empty}
    assert empty <= {"Verification", "Generation", "ModelRationales", "ErrorRates", "Supersessions"}
