import csv
import re
import shutil
import zipfile

import pytest
from python_calamine import CalamineWorkbook
from sklearn.metrics import cohen_kappa_score

from workbench.errors import InputError
from workbench.judging.assessing import Assessor, Judging
from workbench.judging.labelling import plan_import
from workbench.judging.labels import agreements
from workbench.judging.pool_sheet import sheet_bytes
from workbench.judging.pooling import draw_pool
from workbench.store.arms import Ranking
from workbench.store.pools import Pool, PoolRequest
from workbench.store.questions import Question
from workbench.store.store import Store

LONG = "".join(f"Line {number} of a long rule. {'More words. ' * (number % 300)}\n" for number in range(0, 3000, 7))
UNITS = {"007": "=1+1", "1.10": "<r>Costs $5 and $6 & more</r>", "Part 6.(a)": LONG.strip()} | {
    f"u{number}": f"Rule {number}." for number in range(9)
}
QUESTIONS = [Question("01", "=SUM(A1)"), Question("02", "Unranked")]
ANN, BEN, BOT = Assessor("Ann"), Assessor("Ben"), Assessor("bot", "model")


def ranking(arm, units):
    return Ranking(arm, "01", units, [1.0] * len(units))


@pytest.fixture
def judging(tmp_path, snapshot_of, monkeypatch):
    # This pool has no frozen protocol, which is where editions and the kinds of questions are named.
    monkeypatch.setattr(Judging, "editions", None)
    monkeypatch.setattr(Judging, "_model_written", ())
    store = Store(tmp_path / "store")
    digest = snapshot_of(store, UNITS).digest
    questions = draw_pool(QUESTIONS, [ranking("secret-arm", list(UNITS))], depth=20, seed=0)
    request = PoolRequest(run=digest, depth=20, seed=0)
    pool = Pool(request=request, protocol=digest, snapshot=digest, top_grade=2, questions=questions)
    return Judging(store, store.append(pool))


def reopened(judging):
    return Judging(Store(judging.store.root), judging.digest)


def test_a_pool_is_the_union_of_the_arms_top_units_less_those_judged():
    arms = [ranking("a", ["u1", "u2", "u3"]), ranking("b", ["u2", "u4", "u5"])]
    (pooled,) = draw_pool(QUESTIONS, arms, depth=2, seed=0, judged={("01", "u1")})
    assert sorted(pooled.unit_ids) == ["u2", "u4"]


def test_the_order_depends_on_the_seed_and_not_on_arm_or_rank():
    units = list(UNITS)
    first, backwards, reseeded = (
        draw_pool(QUESTIONS, [ranking(arm, order)], depth=20, seed=seed)[0].unit_ids
        for arm, order, seed in (("a", units, 0), ("b", units[::-1], 0), ("a", units, 1))
    )
    assert first == backwards
    assert len({tuple(first), tuple(reseeded), tuple(units)}) == 3


def test_an_assessor_sees_the_whole_unit_under_its_headings(judging):
    shown = judging.show(("01", "Part 6.(a)"))
    assert shown == ("01", "=SUM(A1)", "Part 6.(a)", "The manual", ["Capital", "Savings"], [3], "rule", LONG.strip())


def test_labels_survive_a_restart_and_judging_resumes_after_them(judging):
    first, second, third = judging.pairs[:3]
    judging.label(ANN, first, 2, "answers", "plainly")
    judging.label(ANN, second, None)

    later = reopened(judging)

    assert later.label_by(ANN, first).note == "plainly"
    assert later.progress(ANN) == (1, 1, 10)
    assert (later.next_pair(ANN), later.next_pair(BEN)) == (third, first)
    assert [later.outcomes()[pair].state for pair in (first, second, third)] == ["agreed", "not sure", "unjudged"]


def test_undo_walks_back_through_changes_and_removes_no_file(judging):
    first, second = judging.pairs[:2]
    for pair, grade in ((first, 1), (second, 0), (first, 2)):
        judging.label(ANN, pair, grade)
    judging.label(BEN, second, 0)
    files = set(judging.store.root.rglob("*.json"))

    assert judging.undo(ANN).unit_id == first[1]
    assert reopened(judging).label_by(ANN, first).grade == 1
    undone = [judging.undo(ANN) for _ in range(3)]
    assert [one and (one.question_id, one.unit_id) for one in undone] == [second, first, None]
    assert [label.assessor for label in reopened(judging).labels().values()] == ["Ben"]
    assert files < set(judging.store.root.rglob("*.json"))


def test_saying_the_same_again_writes_nothing_unless_it_was_undone(judging):
    pair = judging.pairs[0]
    assert [judging.label(ANN, pair, 1), judging.label(ANN, pair, 1)] == [True, False]
    judging.undo(ANN)
    assert judging.label(ANN, pair, 1)
    assert reopened(judging).outcomes()[pair].grade == 1


def test_a_difference_waits_to_be_settled_and_a_later_grade_reopens_it(judging):
    pair = judging.pairs[0]
    judging.label(ANN, pair, 2)
    judging.label(BEN, pair, 0)
    assert judging.differences() == [pair]

    with pytest.raises(InputError, match="needs a grade"):
        judging.settle(ANN, pair, None)
    judging.settle(ANN, pair, 1, "helps")
    assert judging.outcomes()[pair][:3] == ("settled", 1, "helps")
    assert judging.label_by(ANN, pair).grade == 2

    judging.label(BOT, pair, 1)
    assert judging.differences() == [pair]


@pytest.mark.parametrize(
    ("second", "expected"),
    [
        ((1, ""), ("agreed", 1, "helps")),
        ((None, ""), ("agreed", 1, "helps")),
        ((1, "requires"), ("differing", None, "")),
    ],
)
def test_only_stated_grades_and_roles_can_differ(judging, second, expected):
    pair = judging.pairs[0]
    judging.label(ANN, pair, 1, "helps")
    judging.label(BEN, pair, *second)
    assert judging.outcomes()[pair][:3] == expected


def test_two_clones_merge_and_one_assessors_two_labels_show_as_a_difference(judging, tmp_path):
    clone = Judging(Store(shutil.copytree(judging.store.root, tmp_path / "clone")), judging.digest)
    pair = judging.pairs[0]
    judging.label(ANN, pair, 2)
    clone.label(ANN, pair, 0)
    shutil.copytree(clone.store.root, judging.store.root, dirs_exist_ok=True)

    judging.refresh()
    assert judging.differences() == [pair]
    judging.label(ANN, pair, 2)
    assert judging.differences() == []


def test_kappa_agrees_with_scikit_learn(judging):
    ann, ben = [2, 2, 1, 0, 0, 0, 1, 2, 0, 0], [2, 1, 1, 0, 0, 2, 0, 2, 0, 1]
    for pair, a, b in zip(judging.pairs, ann, ben, strict=False):
        judging.label(ANN, pair, a)
        judging.label(BEN, pair, b)
    judging.label(ANN, judging.pairs[10], None)
    judging.label(BEN, judging.pairs[10], 1)
    judging.settle(ANN, judging.pairs[1], 1)

    (found,) = agreements(judging.labels())

    assert found[:4] == ("Ann", "Ben", 10, 6)
    assert found[4:] == pytest.approx((cohen_kappa_score(ann, ben), cohen_kappa_score(ann, ben, weights="linear")))


def test_kappa_is_undefined_where_every_grade_is_the_same(judging):
    for assessor in (ANN, BEN):
        judging.label(assessor, judging.pairs[0], 0)
    assert next(agreements(judging.labels())).kappa is None


@pytest.mark.parametrize(
    ("label", "message"),
    [
        ((ANN, ("01", "u1"), 3), "not on this pool's scale"),
        ((ANN, ("01", "u1"), 2, "trap"), "needs a grade of 0"),
        ((ANN, ("01", "u1"), 2, "answer"), 'Did you mean "answers"'),
        ((ANN, ("01", "7"), 2), 'no unit "7"'),
        ((Assessor("bot"), ("01", "u1"), 2), "as a model"),
    ],
)
def test_a_label_that_cannot_stand_is_refused(judging, label, message):
    judging.label(BOT, ("01", "u2"), 0)
    with pytest.raises(InputError, match=message):
        judging.label(*label)
    assert len(reopened(judging).labels()) == 1


@pytest.fixture
def sheet(judging, tmp_path):
    path = tmp_path / "pool.xlsx"
    path.write_bytes(sheet_bytes(judging))
    header, *rows = CalamineWorkbook.from_path(path).get_sheet_by_name("Pool").to_python()
    return path, [dict(zip(header, row, strict=True)) for row in rows]


def filled(sheet, cells):
    """The sheet saved as CSV, reversed, with cells filled in on the first row of some units."""
    path, rows = sheet
    cells = dict(cells)
    with path.with_suffix(".csv").open("w", newline="", encoding="utf-8-sig") as file:
        writer = csv.DictWriter(file, list(rows[0]), delimiter=";")
        writer.writeheader()
        writer.writerows([row | cells.pop(row["unit_id"], {}) for row in rows][::-1])
    return path.with_suffix(".csv")


def read_sheet(path, judging, assessor):
    return plan_import(path, judging, assessor).opinions


def test_the_sheet_holds_each_unit_whole_as_text_and_names_no_arm(sheet):
    path, rows = sheet
    assert {unit: "".join(row["text"] for row in rows if row["unit_id"] == unit) for unit in UNITS} == UNITS
    with zipfile.ZipFile(path) as archive:
        content = b"".join(map(archive.read, archive.namelist()))
    assert b"<f>" not in content
    assert b"secret-arm" not in content


def test_a_sheet_comes_back_though_sorted_and_with_its_ids_turned_into_numbers(judging, sheet):
    cells = {
        "007": {"grade": "2.0", "role": "Answers ", "unit_id": "7"},
        "1.10": {"grade": "Not Sure", "note": "which year?", "unit_id": "1.1"},
        "Part 6.(a)": {"grade": "0"},
    }
    assert read_sheet(filled(sheet, cells), judging, ANN) == {
        ("01", "007"): (2, "answers", ""),
        ("01", "1.10"): (None, "", "which year?"),
        ("01", "Part 6.(a)"): (0, "", ""),
    }


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ({"grade": "5"}, r"pool\.csv, row \d+: The grade 5 is not on"),
        ({"grade": "yes"}, r"row \d+: grade \"yes\" is not a whole number"),
        ({"role": "helps"}, r"row \d+: it has a role or a note but no grade"),
        ({"grade": "1", "item": "item-0123"}, r"row \d+: the item \"item-0123\" is not in the pool"),
        ({}, "no row has a grade"),
    ],
)
def test_a_wrong_sheet_is_refused_with_its_row(judging, sheet, cells, message):
    with pytest.raises(InputError, match=message):
        read_sheet(filled(sheet, {"u1": cells}), judging, ANN)


def test_two_grades_for_one_item_are_refused(judging, sheet):
    [row for row in sheet[1] if row["unit_id"] == "Part 6.(a)"][-1]["grade"] = "1"
    with pytest.raises(InputError, match="labels the same item differently"):
        read_sheet(filled(sheet, {"Part 6.(a)": {"grade": "2"}}), judging, ANN)


def test_a_note_or_a_role_on_a_continued_row_belongs_to_the_items_grade(judging, sheet):
    rows = [row for row in sheet[1] if row["unit_id"] == "Part 6.(a)"]
    rows[1]["note"], rows[2]["role"] = "the exception is here", "requires"
    path = filled(sheet, {"Part 6.(a)": {"grade": "2"}})
    assert read_sheet(path, judging, ANN) == {("01", "Part 6.(a)"): (2, "requires", "the exception is here")}


def test_a_sheet_that_names_its_assessor_is_saved_as_nobody_elses(judging, sheet):
    path = filled(sheet, {"u1": {"grade": "1"}, "u2": {"your_name": "ben"}})
    judging.label(BEN, ("01", "u3"), 0)
    with pytest.raises(InputError, match='says that it is "ben"\'s, not "Ann"\'s'):
        plan_import(path, judging, ANN)
    assert plan_import(path, judging, None).assessor == BEN
    with pytest.raises(InputError, match="does not say whose"):
        plan_import(filled(sheet, {"u1": {"grade": "1"}}), judging, None)
    with pytest.raises(InputError, match="a sheet for each assessor"):
        plan_import(filled(sheet, {"u1": {"your_name": "Ann"}, "u2": {"your_name": "Ben"}}), judging, None)


def test_a_name_in_another_case_is_the_same_assessor_also_from_another_clone(judging, tmp_path):
    clone = Judging(Store(shutil.copytree(judging.store.root, tmp_path / "clone")), judging.digest)
    first, second = judging.pairs[:2]
    judging.label(Assessor("Zoë Ash"), first, 2)
    clone.label(Assessor("zoe\u0308  ash"), second, 1)
    shutil.copytree(clone.store.root, judging.store.root, dirs_exist_ok=True)
    judging.label(Assessor("ZOË ASH"), second, 0)
    assert judging.assessors == [Assessor("Zoë Ash")]
    assert sorted((label.assessor, label.grade) for label in judging.labels().values()) == [
        ("Zoë Ash", 0),
        ("Zoë Ash", 2),
    ]


def test_a_label_replaces_one_that_another_process_saved_meanwhile(judging):
    reopened(judging).label(ANN, judging.pairs[0], 2)
    judging.label(ANN, judging.pairs[0], 0)
    assert [label.grade for label in reopened(judging).labels().values()] == [0]


def with_grade_cell(path, cell):
    """The workbook with a grade in row 2, and this XML as the grade of row 3."""
    changed = path.with_name("formula.xlsx")
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(changed, "w") as new:
        for name in old.namelist():
            text = old.read(name).decode()
            if name.endswith("sheet1.xml"):
                text = re.sub('<c r="D2"[^>]*/>', '<c r="D2"><v>1</v></c>', text)
                text = re.sub('<c r="D3"[^>]*/>', f'<c r="D3"{cell}</c>', text)
            new.writestr(name, text)
    return changed


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ("><f>1+1</f>", "saved without a value"),
        ("><f>1+1</f><v />", "saved without a value"),
        (' t="e"><f>1/0</f><v>#DIV/0!</v>', "gives #DIV/0!"),
    ],
)
def test_a_formula_without_a_value_refuses_the_sheet_with_its_row(judging, sheet, cell, cause):
    with pytest.raises(InputError, match=f'row 3: "grade" holds a formula that .*{cause}'):
        read_sheet(with_grade_cell(sheet[0], cell), judging, ANN)


@pytest.mark.parametrize(("cell", "grades"), [("><f>1+1</f><v>2</v>", [1, 2]), (' t="str"><f>""</f><v></v>', [1])])
def test_a_calculated_formula_counts_as_its_value(judging, sheet, cell, grades):
    assert [one.grade for one in read_sheet(with_grade_cell(sheet[0], cell), judging, ANN).values()] == grades
