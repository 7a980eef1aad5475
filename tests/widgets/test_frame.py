from pathlib import Path

import pytest

from tests.widgets.reading import AWKWARD, parsed, saved_state, words
from workbench.errors import CheckError, InputError
from workbench.store.study import Study
from workbench.widgets import guided, required
from workbench.widgets.frame import MAX_OPTIONS, Frame
from workbench.widgets.guidance import NotYet
from workbench.widgets.markup import MAX_SHOWN, highlighted, html, link, spaced, tag
from workbench.widgets.picker import Picker
from workbench.widgets.unsaved import field

LINE = "A gift of money counts as capital from the day when it is paid in"


@pytest.fixture
def frame(monkeypatch):
    monkeypatch.setenv("PROVIDER_API_KEY", "s3cret-value-42")
    made = Frame("A title", Study(Path("/studies/of/ada")))
    made.view = made.pane()
    made.lay_out(made.view)
    return made


def fail(error):
    raise error


def test_text_stays_text_in_content_and_in_attributes(frame):
    frame.show(frame.view, tag("p.muted", AWKWARD, title=AWKWARD))
    [paragraph] = parsed(frame.view).iterdescendants()
    assert paragraph.text == AWKWARD
    assert dict(paragraph.attrib) == {"class": "wb-muted", "title": AWKWARD}


@pytest.mark.parametrize(("error", "message"), [(InputError("No <b>."), "No <b>."), (KeyError("q7"), "KeyError: 'q7'")])
def test_an_error_in_a_callback_is_shown_until_the_next_action(frame, error, message):
    frame.button("Fail", lambda: fail(error)).click()
    assert words(frame.message) == message
    assert frame.message in frame.box.children
    frame.button("Pass", lambda: None).click()
    assert words(frame.message) == ""


@pytest.mark.parametrize("private", ["/home/ada/notes.txt", "/studies/of/ada", "api_key=abc123", "s3cret-value-42"])
def test_the_saved_state_holds_no_private_path_or_credential(frame, private):
    picker = Picker(frame, "item", print)
    picker.fill([f"See {private}"], 0)
    frame.lay_out(frame.view, picker.list, field("Typed", private))
    frame.show(frame.view, f"See {private}", highlighted(f"See {private}", [(6, 9)]), NotYet(f"See {private}"))
    frame.button("Fail", lambda: fail(OSError(private))).click()
    assert private not in saved_state(frame) + frame.static_html()
    assert private not in words(frame.view)
    assert (private in words(frame.message)) == private.startswith("/")
    assert saved_state(frame).count("withheld]") == 4


def test_a_cut_says_how_much_it_left_out(frame):
    frame.show(frame.view, highlighted("x" * (MAX_SHOWN + 7), [(0, 2), (MAX_SHOWN + 1, MAX_SHOWN + 2)]))
    assert words(frame.view) == "x" * MAX_SHOWN + "… [7 more characters]"


@pytest.mark.parametrize(
    ("address", "links"),
    [("https://example.org/a?b=1&c=2", 1), ("javascript:alert(1)", 0), ("http://10.0.0.1/", 0), ("file:///a", 0)],
)
def test_only_public_addresses_become_links(address, links):
    assert [each.get("href") for each in parsed(link("source", address)).iter("a")] == [address] * links


@pytest.mark.parametrize(
    ("printed", "read"),
    [
        (f"{LINE}\n{LINE}\n\n   later on.", f"{LINE} {LINE} later on."),
        (f"{LINE}.\nAnother.\n\n\n\nA last.", f"{LINE}.\nAnother.\n\nA last."),
        (f"{LINE}\nb) an item", None),
        (f"{LINE}\n2 an item", None),
        (f"{LINE}    £20\ncouples    £30", None),
        ("single £20\ncouples £30", None),
        (f"4.1 {LINE}\n    {LINE.lower()}\n    10mm.", f"4.1 {LINE} {LINE.lower()} 10mm."),
        (f"{LINE}\n    a. a bank", None),
    ],
)
def test_rewrapping_joins_a_sentence_and_leaves_lists_and_tables(printed, read):
    assert spaced(html(printed), rewrap=True) == (read or printed)


def test_rewrapping_keeps_marks_and_escapes_once():
    page = spaced(highlighted(f"{LINE} & it's\nkept", [(2, 6)]), rewrap=True)
    assert (words(page), parsed(page).find("mark").text) == (f"{LINE} & it's kept", "gift")


def test_the_static_view_has_the_panes_and_no_script(frame):
    frame.show(frame.view, AWKWARD)
    assert AWKWARD in words(frame.static_html())
    assert not parsed(frame.static_html()).xpath("//script | //img")


def test_a_long_list_holds_a_window_from_which_every_item_can_be_reached(frame):
    picked = []
    picker = Picker(frame, "item", picked.append)
    picker.fill([f"item {number}" for number in range(1000)], 0)
    assert (picked, picker.previous.disabled) == ([], True)
    while not picker.next.disabled:
        assert len(picker.list.options) <= MAX_OPTIONS
        picker.list.value = picker.list.options[-1][1]
    picker.previous.click()
    assert (picked[-2:], picker.list.label) == ([999, 998], "item 998")


@pytest.mark.parametrize("take", [guided, required])
def test_a_refusal_is_advice_and_the_steps_after_it_wait(take):
    refused = take(fail, InputError("Freeze it first."))
    assert "Freeze it first." in words(refused._repr_html_())
    assert "waits" in take(pytest.fail, refused).advice
    assert take(divmod, 7, 2) == (3, 1)
    with pytest.raises(CheckError):
        take(fail, CheckError("A file has been changed."))
