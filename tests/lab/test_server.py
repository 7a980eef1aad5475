from playwright.sync_api import expect

from tests.studies import files_of


def test_the_lab_opens_the_first_notebook(lab):
    assert lab.first_notebook == "notebooks/1-corpus.ipynb"


def test_the_lab_asks_a_visitor_without_the_token_to_log_in(browser, server):
    address, _ = server
    with browser.new_context() as stranger:
        assert stranger.request.get(f"{address}api/contents").status == 403
        page = stranger.new_page()
        page.goto(f"{address}lab")
        expect(page.get_by_role("button", name="Log in").first).to_be_visible()


def test_looking_at_a_run_leaves_it_as_it_was_sealed(lab, lab_study):
    [brief] = lab_study.glob("runs/*/*/data/brief.html")
    before = files_of(lab_study / "runs")
    lab.command("docmanager:open", path=brief.relative_to(lab.root).as_posix())
    lab.perform("await app.shell.currentWidget.context.ready")
    assert lab.page.evaluate("window.jupyterapp.shell.currentWidget.context.contentsModel.writable") is False
    assert files_of(lab_study / "runs") == before
    assert not any(lab_study.glob("runs/**/.ipynb_checkpoints"))
