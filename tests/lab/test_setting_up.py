"""From the protocol form to a run's brief, by the keyboard, in a real JupyterLab."""

import json

from playwright.sync_api import expect

import workbench
from tests.studies import edit


def test_the_form_works_by_keyboard_beside_a_second_writer_and_the_run_links_to_its_brief(lab, lab_study):
    def enter(label, text):
        lab.tab_to(form.get_by_label(label, exact=True))
        lab.page.keyboard.type(text)

    def activate(name):
        lab.tab_to(form.get_by_role("button", name=name, exact=True))
        lab.keys("Enter")

    path = lab_study / "protocols/sample.toml"
    lab.run(lab_study / "notebooks/2-protocol.ipynb")
    form, cells = lab.outputs.locator(".wb").first, lab.cell_types()
    form.get_by_label("Protocol", exact=True).focus()
    enter("Part", "A")
    enter("cut", "w")
    enter("cut bytes", "300")
    lab.keys("Enter")
    expect(form.locator(".wb-toml .wb-good").first).to_contain_text('cut = {kind = "window", bytes = 300}')
    edit(path, "candidates = 16", "candidates = 12")
    activate("Save")
    expect(form.get_by_role("alert")).to_contain_text("the protocol file changed after you saw it")
    activate("Save")
    enter("Reason", "Smaller windows.")
    activate("Freeze…")
    activate("Freeze")
    expect(form.get_by_role("status")).to_contain_text("Froze sample version 2")
    frozen = workbench.freeze(path).protocol
    assert (frozen.reason, frozen.candidates, frozen.arms[-1].settings["cut"]["bytes"]) == ("Smaller windows.", 12, 300)
    assert lab.cell_types() == cells

    lab.close_all()
    lab.run(lab_study / "notebooks/3-run.ipynb")
    lab.outputs.get_by_role("link", name="Open the brief").click()
    expect(lab.page.get_by_role("tab", name="brief.html")).to_be_visible()


def test_a_mistyped_path_is_shown_and_not_saved(lab, lab_study):
    path = lab_study / "notebooks/1-corpus.ipynb"
    lab.run(path, sources="/home/ada/manuls")
    expect(lab.outputs.get_by_text('There is no file or folder "/home/ada/manuls"')).to_be_visible()
    saved = lab.save(path)
    assert "/home/ada" not in json.dumps([saved.metadata, [cell.get("outputs") for cell in saved.cells]])
