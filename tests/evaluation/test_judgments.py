import pytest

from tests.lineage.studies import manual
from workbench.evaluation.judgments import judge_units, labels_of, questions_of
from workbench.judging.appending import Label, append_labels
from workbench.protocol.cohorts import pin_judgments, pin_questions
from workbench.store.store import PendingStore

HEADER = "question_id,unit_id,document_id,page,start,end,grade,role\n"


class Labelled:
    def __init__(self, folder):
        self.folder, self.store = folder, PendingStore()
        self.snapshot = manual(self.store)
        (folder / "q.csv").write_text("question_id,text,kind\nq2,pears,Control\nq1,apples,\n")
        self.asked = pin_questions(self.store, folder / "q.csv").binding
        self.questions = questions_of(self.store, self.asked)

    def pin(self, rows):
        (self.folder / "j.csv").write_text(HEADER + rows)
        return pin_judgments(self.store, self.folder / "j.csv", self.snapshot).binding

    def resolve(self, binding, snapshot=None):
        return judge_units(labels_of(self.store, binding), self.questions, snapshot or self.snapshot, "start")

    def append(self, binding, *labels):
        pins = {"questions": self.asked, "judgments": binding}
        return append_labels(self.store, labels, **pins, snapshot=self.snapshot, by="ada")


@pytest.fixture
def labelled(tmp_path):
    return Labelled(tmp_path)


def test_questions_keep_the_order_of_their_file(labelled):
    assert labelled.questions == [("q2", "pears", "control"), ("q1", "apples", "")]


def test_a_span_belongs_to_the_unit_that_holds_its_start(labelled):
    judgments, report = labelled.resolve(labelled.pin("q1,,m,1,9,15,2,answers\nq2,,m,1,10,15,1,\n"))
    assert judgments == [("q1", "m:1", 2, "answers"), ("q2", "m:2", 1, "")]
    [notice] = report.notices()
    assert "1 of 2 judgments cross into another unit" in notice and 'It credits "m:1" and not "m:2"' in notice


@pytest.mark.parametrize("order", [1, -1])
def test_of_two_labels_in_one_unit_the_higher_grade_counts_and_that_is_reported(labelled, order):
    rows = ["q1,,m,1,0,3,1,helps\n", "q1,,m,1,4,8,2,answers\n"][::order]
    judgments, report = labelled.resolve(labelled.pin("".join(rows)))
    assert judgments == [("q1", "m:1", 2, "answers")]
    assert [problem.place for problem in report.merged_spans] == ["m page 1, bytes 0-3"]


def test_labels_on_unknown_questions_and_units_are_counted_and_missing_units_stay_judged(labelled):
    judgments, report = labelled.resolve(
        labelled.pin("q9,m:1,,,,,1,\nq1,m:7,,,,,2,\nq1,,m,2,0,5,1,\nq1,,m,1,20,25,1,\n")
    )
    assert (report.labels, len(report.unknown_questions), len(report.unknown_units)) == (4, 1, 3)
    assert [judgment.grade for judgment in judgments] == [2, 1, 1]
    assert len({judgment.unit_id for judgment in judgments} - {"m:1", "m:2"}) == 3
    assert [notice[:16] for notice in report.notices()] == ["1 of 4 judgments", "3 of 4 judgments"]


def test_a_misspelt_role_is_reported(labelled):
    [notice] = labelled.resolve(labelled.pin("q1,m:1,,,,,2,answer\nq1,m:2,,,,,0,Trap\n"))[1].notices()
    assert notice.startswith("1 of 2 judgments have a role other than")


def test_a_span_on_an_edited_page_is_stale_and_credits_no_unit(labelled):
    edited = manual(labelled.store, b"1 Quince. 2 Pears.  ")
    judgments, report = labelled.resolve(labelled.pin("q1,,m,1,0,5,2,\nq2,m:2,,,,,1,\n"), edited)
    assert [problem.question_id for problem in report.stale_spans] == ["q1"]
    assert [judgment.unit_id in edited.positions for judgment in judgments] == [False, True]


def test_a_batch_of_labels_starts_a_lineage_and_then_appends_only_what_is_new(labelled):
    first = Label("q1", "m:1", 2, "answers", "people")
    assert [labelled.append(None, first).version for _ in range(2)] == [1, 1]
    second = labelled.append(None, Label("q2", "m:2", 1, "", "model"))
    assert (second.cohort, second.version, second.entry_count) == ("q.csv-judgments", 2, 2)


def test_a_label_regrades_the_span_in_its_unit(labelled):
    binding = labelled.append(labelled.pin("q1,,m,1,0,5,2,answers\n"), Label("q1", "m:1", 0, "trap", "people"))
    judgments, report = labelled.resolve(binding)
    assert judgments == [("q1", "m:1", 0, "trap")]
    assert not report.model_labelled("model")
