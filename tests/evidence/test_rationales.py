import orjson
import pytest

from tests.evidence.corpora import FIRST, passages
from workbench.errors import InputError
from workbench.evidence.rationales import hit_rationale
from workbench.evidence.supplied import load_rationales, rationale_fault, write_rationales
from workbench.store.packages import Line, Omission
from workbench.store.store import PendingStore

TEXT = (
    "A ferry fare is refunded within 28 days by the Harbour Office, from 6.4.31. See 12099 and www.example.org/fares."
)
UNITS = {"m:12001": {"label": "12001", "heading": "Refunds", "text": TEXT}}


@pytest.mark.parametrize(
    ("grounds", "role", "expected"),
    [
        ((0b1111, 0b0001, 0), "rule", "Heading matches ferry; text matches fare, refund."),
        ((0b0100, 0, 0b1000), "table", "A table. Text matches refund; card matches grant."),
        ((0, 0, 0, 62), "rule", "Similarity 0.62 under “Refunds”."),
        ((0, 0, 0, 0), "rule", ""),
    ],
)
def test_a_built_line_says_what_matched_where(grounds, role, expected):
    assert hit_rationale(["ferry", "fare", "refund", "grant"], grounds, role, "Refunds") == expected


def test_a_built_line_is_never_longer_than_200_characters():
    assert len(hit_rationale(["x" * 500], (1, 0, 0, 50), "rule", "word " * 100)) <= 200


@pytest.mark.parametrize(
    "line",
    [
        "Explains when a ferry fare is refunded.",
        'Paragraph 12001 says "refunded within 28 days" from 6 April 2031.',
        "The Harbour Office refunds the claimant's fares; see www.example.org/fares.",
    ],
)
def test_a_line_with_footing_passes(line):
    assert rationale_fault(line, "m:12001", UNITS) is None


@pytest.mark.parametrize(
    ("line", "fault"),
    [
        ("ferry " * 34, "longer than 200"),
        (" ", "one line"),
        ("A ferry fare\nis refunded.", "one line"),
        ("A <b>ferry</b> fare is refunded.", "one line"),
        ("A ferry fare is refunded under 12099.", "an id"),
        ("A ferry fare is refunded under boat:~ab.", "an id"),
        ("A ferry fare is refunded, see https://example.org/x", "a URL"),
        ("A ferry fare is refunded, see fares.example/x", "a URL"),
        ("A ferry fare is refunded under invented:~cd.", "an id"),
        ("A ferry fare is refunded within ninety days.", "date or number"),
        ("Wikipedia says a ferry fare is refunded.", "a name"),
        ("A ferry fare is refunded from 7 April 2031.", "date or number"),
        ("A ferry fare is refunded within 8 days.", "date or number"),
        ("A ferry fare is refunded by the Treasury.", "a name"),
        ("A ferry fare is “always refunded”.", "a quotation"),
        ("Highly authoritative and relevant on ferry matters.", "no footing"),
        ("Directly answers the question.", "no footing"),
    ],
)
def test_the_validator_names_what_is_wrong(line, fault):
    assert fault in rationale_fault(line, "m:12001", UNITS, ids={"boat:~ab"})


def test_a_supplied_line_wins_if_it_passes_and_changes_no_decision(tmp_path):
    corpus = passages(tmp_path, {"a": "A ferry fare is refunded.", "b": "A ferry may be late.", "c": "Dusk."})
    lines = {"a": "Says that the fare is refunded.", "b": "A ferry may be 5 hours late.", "c": "Dusk."}
    package = corpus.ask("ferry", ["a", "b"], {unit: Line(line, "model") for unit, line in lines.items()})
    shown = [(unit["rationale"], unit.get("rationale_by")) for unit in package.to_json()["units"]]
    assert shown == [(lines["a"], "model"), ("Text matches ferry.", None)]
    assert package.record.rejected.keys() == {"b", "c"}
    assert package.record.digest == corpus.ask("ferry", ["a", "b"]).record.digest
    assert "Why (written by a model): Says that" in repr(package)


def test_in_version_1_a_supplied_line_that_passes_justifies_a_hit_in_which_no_word_matched(tmp_path):
    corpus = passages(tmp_path, {"a": "A ferry fare is refunded.", "b": "A ferry may be late.", "c": "Dusk."})
    lines = {"a": Line("Says that the fare is refunded.", "people"), "b": Line("It is 5 hours late.", "people")}
    package = corpus.ask("money back for the boat", ["a", "b", "c"], lines, stages=FIRST)
    assert [unit["rationale"] for unit in package.to_json()["units"]] == [lines["a"].text]
    assert package.record.omissions == [Omission("b", "unjustified"), Omission("c", "unjustified")]
    assert package.record.bytes == len(orjson.dumps(package.to_json()))


def test_a_table_of_rationales_keeps_its_ids_and_refuses_two_lines_for_one_pair(tmp_path):
    store, path = PendingStore(), tmp_path / "why.csv"
    path.write_text("QID;Unit ID;Reason;Written by\n007;1.10;Fares.;Model\n")
    assert load_rationales(store, write_rationales(store, path)) == {"007": {"1.10": Line("Fares.", "model")}}
    path.write_text("question_id,unit_id,rationale\nq,u,One.\nq,u,Two.\n")
    with pytest.raises(InputError, match=r"why\.csv, row 3"):
        write_rationales(store, path)


def test_each_place_is_named_once():
    line = hit_rationale(["time", "grant", "claiming"], (0b111, 0b101, 0), "rule", "Time for claiming")
    assert line == "Heading matches time, claiming; text matches grant."


def test_a_figure_in_another_unit_passes_only_version_1(tmp_path):
    corpus, lines = passages(tmp_path, {"a": TEXT}), {"a": Line("A ferry fare is refunded within 28 weeks.", "model")}
    assert corpus.ask("ferry", rationales=lines, stages=FIRST).record.supplied == lines
    assert "number" in corpus.ask("ferry", rationales=lines).record.rejected["a"]
