"""Several editions in one corpus."""

from datetime import date

import pytest

import workbench
from tests.ranking.studies import BM25, Trial
from tests.ranking.tiny_models import tiny_model
from workbench.errors import InputError
from workbench.judging.missed import search_corpus
from workbench.judging.pools import open_pool
from workbench.study.exploration import explore
from workbench.widgets.exploring import explorer

GRANT = """# Winter grant

## Who is paid

10001 The grant is paid to a person aged {age} who has {home} (WH). See 10003.

10002 A person who lives abroad is not paid. {more}

## Hospital

10003 Payment is kept for four weeks in hospital, unless 20001 applies.
"""
BUS = """# Bus pass

## Where it is valid

20001 A pass is valid in {where}. It is not valid abroad.

20002 A person who loses a pass pays a fee, and a WH does not count. See 10001.
"""
#: The text, what it is an edition of, its date, and its scope.
SOURCES = {
    "grant-a": (
        GRANT.format(age=60, home="a winter home", more="") + "\n10004 Coal is free.\n",
        "Grant",
        "2020-01-01",
        "Coal",
    ),
    "grant-b": (
        GRANT.format(age=66, home="a winter home", more="") + "\n10004 Coal is free.\n",
        "grant",
        "2022-04",
        "Fuel",
    ),
    "grant-c": (
        GRANT.format(age=66, home="weekly heating", more="Nor is a prisoner abroad."),
        "Grant",
        "2024-04-06",
        "Fuel",
    ),
    "bus-a": (BUS.format(where="the county"), "", "2021-06-01", "Travel"),
    "bus-b": (BUS.format(where="every county, for every person"), "bus-a", "2023-01-01", "Travel"),
    "notes": (
        "# Notes\n\n30001 A person may ask about coal, a grant or a pass abroad, by telephone.\n",
        "N/A",
        "2030-01-01",
        "Help",
    ),
}
IN_FORCE = {
    "2019-12-31": ["notes"],
    "2020-01-01": ["grant-a", "notes"],
    "2022-04-01": ["bus-a", "grant-b", "notes"],
    "": ["bus-b", "grant-c", "notes"],
}
TEXTS = ["At what age is the coal grant paid to a person abroad?", "Is a pass valid for a WH in hospital?"]
FUNCTIONS = """
def search(question):
    return ["Coal is free.", "who has weekly heating", "Payment is kept for four weeks", "A person may ask"]

def by_length(question, texts):
    return [len(text) for text in texts]
"""
WINDOWS = {"cut": {"kind": "window", "bytes": 100, "overlap": 20}, "context": ["title", "headings"]}
ARMS = [
    *({"name": kind, "kind": kind} for kind in ("baseline", "aliases", "cards", "semantic-cards")),
    BM25,
    BM25 | {"name": "windows"} | WINDOWS,
    BM25 | {"name": "sections", "deliver": "section"} | WINDOWS,
    {"name": "first cards", "kind": "cards", "version": 1},
    {"name": "sentences", "kind": "cards", "cut": {"kind": "sentences"}},
    {"name": "near", "kind": "embedding", "model": "../tiny"},
    {"name": "near windows", "kind": "embedding", "model": "../tiny"} | WINDOWS,
    {"name": "fusion", "kind": "fusion", "of": ["bm25", "windows"]},
    {"name": "rerank", "kind": "rerank", "of": "bm25", "top": 3, "call": "../own.py:by_length"},
]
SEARCH = {"name": "python", "kind": "python", "call": "../own.py:search"}


class Numbered(Trial):
    def state(self, *arms, links=None, **tables):
        corpus = {"sources": ["../data/sources"], "catalogue": "../data/documents.csv", "numbering": "10001"}
        super().state(*arms, corpus=corpus | ({"links": links} if links else {}), **tables)


def study(root, documents=SOURCES, days=IN_FORCE, grouped=True):
    trial = Numbered(root)
    for path in root.glob("data/sources/*"):
        path.unlink()
    rows = ["document_id,Edition of,effective,scope"]
    for name in documents:
        text, edition_of, *others = SOURCES[name]
        trial.write(f"data/sources/{name}.md", text)
        rows.append(",".join([name, edition_of if grouped else "", *others]))
    trial.write("data/documents.csv", "\n".join(rows))
    asked = [f"q{number}{day},{text},{day}" for number, text in enumerate(TEXTS) for day in days]
    trial.write("data/questions.csv", "\n".join(["question_id,text,as_of", *asked]))
    trial.write("data/judgments.csv", f"question_id,unit_id,grade\nq0{next(iter(days))},notes:30001,1\n")
    trial.write("own.py", FUNCTIONS)
    tiny_model(root / "tiny")
    return trial


@pytest.fixture(scope="module")
def dated(tmp_path_factory):
    trial = study(tmp_path_factory.mktemp("editions"))
    lines = [
        f"q0{day} Q0 {name}:10001 1 {score} mine" for day in IN_FORCE for score, name in enumerate(list(SOURCES)[:3])
    ]
    trial.write("run.txt", "\n".join(lines))
    trial.frozen = trial.freeze(SEARCH, {"name": "external", "kind": "external", "path": "../run.txt"}, *ARMS)
    trial.rankings = trial.run()
    return trial


@pytest.mark.parametrize("day", IN_FORCE)
def test_every_arm_ranks_and_links_as_over_the_editions_in_force_alone(dated, tmp_path, day):
    alone = study(tmp_path, IN_FORCE[day], [day], grouped=False)
    alone.freeze(*ARMS)
    files = explore(workbench.run(alone.protocol, study=tmp_path, notebook=False).folder).run
    packages = {(record.arm, record.question_id): record for record in dated.files.packages}
    assert any(ranking.unit_ids for ranking in files.rankings)
    for ranking, record in zip(files.rankings, files.packages, strict=True):
        key = ranking.arm, ranking.question_id
        assert dated.rankings[key] == ranking
        assert (packages[key].unit_ids, packages[key].steps) == (record.unit_ids, record.steps)
        # While a document is still to come, its words are not called unknown.
        apart = ("-edition", "unknown-words", "unknown-topic") if "" < day < "2021-06-01" else ("-edition",)
        dated_gaps, gaps = (
            [gap for gap in one.gaps if not gap.kind.endswith(apart)] for one in (packages[key], record)
        )
        assert dated_gaps == gaps


def test_hits_of_other_systems_are_placed_in_the_edition_in_force_or_dropped(dated):
    assert dated.rankings["python", "q02022-04-01"].unit_ids == ["grant-b:10004", "grant-b:10003", "notes:30001"]
    assert dated.rankings["python", "q0"].unit_ids == ["grant-c:10001", "grant-c:10003", "notes:30001"]
    assert [dated.rankings["external", f"q0{day}"].unit_ids for day in IN_FORCE] == [
        [],
        ["grant-a:10001"],
        ["grant-b:10001"],
        ["grant-c:10001"],
    ]
    notices = " ".join(dated.frozen.notices)
    assert "12 hits lay only in an edition that is not in force" in notices
    assert "leaves out 9 lines in an edition that is not in force" in notices


def test_a_package_names_its_editions_and_what_later_ones_change(dated):
    package = workbench.ask(dated.protocol, "grant coal hospital", arm="bm25", as_of="1 May 2020", study=dated.root)
    assert package.to_json()["documents"]["grant-a"] == {
        "title": "Winter grant",
        "effective": "2020-01-01",
        "edition_of": "Grant",
        "replaced": "2022-04-01",
    }
    gaps = {gap.subject: gap.items for gap in package.record.gaps if gap.kind.endswith("-edition")}
    assert "grant-a:10003" in package.record.unit_ids
    assert gaps == {
        "": ("bus-a, from 2021-06-01",),
        "grant-a:10001": ("changed from 2022-04-01", "grant-b:10001"),
        "grant-a:10002": ("changed from 2024-04-06", "grant-c:10002"),
        "grant-a:10004": ("gone from 2024-04-06",),
    }


@pytest.mark.parametrize("draft", [False, True])
def test_a_date_that_no_frozen_question_has_is_answered_with_its_own_links(dated, draft):
    assert dated.ask("loses fee", arm="bm25", as_of="2023-06-30", draft=draft)[:2] == ["bus-b:20002", "grant-b:10001"]


def test_the_brief_says_which_questions_have_a_date(dated):
    brief = (dated.result.folder / "data/brief.html").read_text(encoding="utf-8")
    assert "5 editions of 2 documents. Of the questions, 6 have a date, and 2 are answered from the newest." in brief


def test_the_explorer_shows_a_question_on_another_date(dated):
    widget = explorer(explore(dated.result.folder), question=TEXTS[0])
    assert widget.answer.question.question_id == "q0"
    for day, edition in (("2021-01-01", "grant-a"), ("2023-06-30", "grant-b")):
        widget.as_of.value = day
        widget.choose(f"{edition}:10001")
        assert {each.unit_id[:7] for each in widget.answer.sides[-1].placings if "grant" in each.unit_id} == {edition}
    assert "as of 2023-06-30" in widget.heading.value and "66" in widget.reasons.value


def test_an_assessor_sees_the_date_and_searches_its_editions(dated):
    workbench.make_pool(dated.result.folder, study=dated.root)
    assert open_pool(None, dated.root).question("q02020-01-01") == f"{TEXTS[0]} (as of 2020-01-01)"
    found = search_corpus("q02020-01-01", "kept for four weeks", study=dated.root)
    assert [unit.unit_id for unit in found.units] == ["grant-a:10003"]


def test_the_links_command_gives_each_document_the_links_of_its_last_period(dated):
    rows = workbench.links(dated.root / "data/sources", numbering="10001", catalogue=dated.root / "data/documents.csv")
    assert {row["source"]: row["targets"] for row in rows.to_json() if row["cited"].endswith("20001")} == {
        "grant-a:10003": ["bus-a:20001"],
        "grant-b:10003": ["bus-b:20001"],
        "grant-c:10003": ["bus-b:20001"],
    }


def test_an_edition_that_a_slip_has_parted_from_the_others_is_named(tmp_path):
    trial = study(tmp_path, ["grant-a", "grant-b", "grant-c", "notes"], [""])
    assert not any("Only one edition" in notice for notice in trial.freeze(BM25).notices)
    catalogue = tmp_path / "data/documents.csv"
    catalogue.write_text(catalogue.read_text().replace(",grant,", ",grant.,"))
    assert any('of 1 document (first: "grant.")' in notice for notice in trial.freeze(BM25).notices)


def test_before_every_edition_nothing_is_found_and_a_gap_says_why(tmp_path):
    trial = study(tmp_path, ["grant-a", "grant-b"], [""])
    trial.write("data/judgments.csv", "question_id,unit_id,grade\nq0,grant-a:10001,1\n")
    frozen = trial.freeze(*ARMS, questions={"path": "../data/questions.csv", "as_of": date(2019, 1, 1)})
    assert any("Every arm misses 1 positive judgment" in notice for notice in frozen.notices)
    assert not any(ranking.unit_ids for ranking in trial.run().values())
    assert "Every arm misses 1 positive judgment" in trial.files.record.analysis.warnings[0]
    assert {tuple(gap.kind for gap in record.gaps[:2]) for record in trial.files.packages} == {
        ("no-evidence", "no-edition")
    }


@pytest.mark.parametrize("documents", [["grant-a", "grant-b"], ["grant-a", "grant-b", "notes"]])
def test_the_corpus_is_not_said_to_lack_the_words_of_an_edition_that_is_still_to_come(tmp_path, documents):
    trial = study(tmp_path, documents, ["2019-01-01"])
    trial.write("data/questions.csv", "question_id,text,as_of\nq0,winter home in hospital for a yak,2019-01-01\n")
    trial.write("data/judgments.csv", "question_id,unit_id,grade\nq0,grant-a:10001,1\n")
    trial.freeze(BM25)
    trial.run()
    [record] = trial.files.packages
    assert [(gap.kind, *gap.items) for gap in record.gaps if "unknown" in gap.kind] == [("unknown-words", "yak")]
    assert workbench.recompute(trial.files.folder).ok


def test_a_row_of_the_links_table_holds_in_the_periods_that_have_its_units(tmp_path):
    trial = study(tmp_path, days=[""])
    trial.write("data/links.csv", "source,target,relation\n30001,20002,requires\n30001,grant-a:10004,requires\n")
    trial.freeze(BM25, links="../data/links.csv")
    for day, required in ((None, ["bus-b:20002"]), ("2021-06-01", ["bus-a:20002", "grant-a:10004"])):
        steps = workbench.ask(trial.protocol, "telephone", as_of=day, study=tmp_path).record.steps
        assert [unit for unit, step in steps.items() if step.kind == "requires"] == required


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("documents.csv", "2024-04-06", "", '"grant-c" is an edition of "Grant" and has no date'),
        ("documents.csv", "2024-04-06", "2022-04-01", '"grant-b" and "grant-c" .* both take effect on 2022-04-01'),
        ("questions.csv", ",2020-01-01", ",01/02/2020", 'question "q02020-01-01", as_of "01/02/2020" is ambiguous'),
        ("questions.csv", ",2020-01-01", ",2020", 'as_of "2020" names no day'),
    ],
)
def test_a_date_that_cannot_choose_an_edition_is_refused(tmp_path, file, old, new, message):
    trial = study(tmp_path)
    trial.write(f"data/{file}", (tmp_path / "data" / file).read_text().replace(old, new))
    with pytest.raises(InputError, match=f"{file}.*{message}"):
        trial.freeze(BM25)


def test_a_date_is_refused_where_there_are_no_editions(tmp_path):
    trial = study(tmp_path, grouped=False)
    with pytest.raises(InputError, match="the corpus has none"):
        trial.freeze(BM25, questions={"path": "../data/questions.csv", "as_of": "2019-01-01"})
    assert "editions" not in trial.freeze(BM25).protocol.corpus.model_dump()
    with pytest.raises(InputError, match="the corpus has none"):
        trial.ask("grant", as_of="2021-01-01")


def test_the_citizenship_act_gives_each_date_its_own_text(tmp_path, data, cli):
    trial, act = Trial(tmp_path), data / "laws/editions/ca-citizenship-act"
    folders = sorted(path.name for path in act.iterdir() if path.is_dir())
    text = "Does citizenship by descent apply after the first generation?"
    rows = [f"{folder}/ca-citizenship-act,Citizenship Act" for folder in folders]
    trial.write("data/documents.csv", "\n".join(["document_id,edition_of", *rows]))
    trial.write(
        "data/questions.csv", "\n".join(["question_id,text,as_of", *(f"{day},{text},{day}" for day in folders)])
    )
    labels = (f"{day},{day}/ca-citizenship-act:3(3),1" for day in folders)
    trial.write("data/judgments.csv", "\n".join(["question_id,unit_id,grade", *labels]))
    sources = [str(act / folder / "ca-citizenship-act.xml") for folder in folders]
    trial.freeze({"name": "cards", "kind": "cards"}, corpus={"sources": sources, "catalogue": "../data/documents.csv"})
    rankings, exploration = trial.run(), explore(trial.result.folder)
    for folder, effective in zip(folders, ("2019-07-12", "2023-06-22", "2025-12-15"), strict=True):
        unit_id, is_amended = f"{folder}/ca-citizenship-act:3(3)", folder == folders[-1]
        assert unit_id in rankings["cards", folder].unit_ids[:5]
        package = cli("ask", trial.protocol, text, "--as-of", effective, "--json", cwd=tmp_path).json
        assert [each["effective"] for each in package["documents"].values()] == [effective]
        assert package == exploration.ask(text, ["cards"], effective).sides[0].package.to_json()
        assert (
            "1,095 days" in next(unit for unit in package["units"] if unit["unit_id"] == unit_id)["text"]
        ) == is_amended
        assert (
            any(gap.get("subject") == unit_id and gap["kind"] == "later-edition" for gap in package["gaps"])
            != is_amended
        )


def test_a_question_with_another_date_is_not_compared_with_its_old_ranking(tmp_path):
    trial, runs = study(tmp_path), []
    trial.write("data/judgments.csv", "question_id,unit_id,grade\nq0,grant-a:10004,1\nq1,notes:30001,1\n")
    for day in ("", "2021-01-01"):
        trial.write("data/questions.csv", f"question_id,text,as_of\nq0,free coal,{day}\nq1,telephone,\n")
        trial.freeze(BM25)
        trial.run()
        runs.append(trial.files)
    gate = workbench.gate(runs[1], arm="bm25", baseline=runs[0], max_loss=0)
    assert (gate.questions, gate.difference) == (1, 0)
    assert any("redated" in notice and '"q0"' in notice for notice in gate.notices)
    assert {test.questions for test in workbench.compare(*runs).tests} == {1}
