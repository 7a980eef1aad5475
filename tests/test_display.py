from dataclasses import dataclass

from workbench.display import SHOWN_ROWS, Passage, Result, Table


@dataclass(repr=False)
class Showing(Result):
    shown: list

    def to_json(self):
        return None

    def blocks(self):
        return self.shown


def test_text_stays_text_in_a_notebook():
    text = "<script>$5 and $6</script>"
    html = Showing([text, Passage(text), Table(text, [{text: text}])])._repr_html_()
    assert "<script>" not in html
    assert html.count("&lt;script&gt;$5 and $6") == 5
    assert html.startswith('<div class="workbench tex2jax_ignore mathjax_ignore">')


def test_text_stays_text_in_a_terminal():
    assert repr(Showing(["[bold]x[/bold] :smile: \x1b[2J"])) == "[bold]x[/bold] :smile:  [2J"


def test_a_long_table_says_that_it_is_cut_and_its_frame_is_whole():
    result = Showing([Table("Rows", [{"id": f"{n:03}"} for n in range(SHOWN_ROWS + 5)])])
    assert f"The first {SHOWN_ROWS} of {SHOWN_ROWS + 5} rows" in repr(result)
    assert result.to_frame()["id"].tolist() == [f"{n:03}" for n in range(SHOWN_ROWS + 5)]
