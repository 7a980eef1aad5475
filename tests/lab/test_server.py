from playwright.sync_api import expect


def test_the_lab_opens_the_first_notebook(lab):
    assert lab.first_notebook == "notebooks/1-corpus.ipynb"


def test_the_lab_asks_a_visitor_without_the_token_to_log_in(browser, server):
    address, _ = server
    with browser.new_context() as stranger:
        assert stranger.request.get(f"{address}api/contents").status == 403
        page = stranger.new_page()
        page.goto(f"{address}lab")
        expect(page.get_by_role("button", name="Log in").first).to_be_visible()
