"""A page of a PDF as it is printed, to hold against the text that was read from it."""

from contextlib import closing
from io import BytesIO
from pathlib import Path

import pypdfium2 as pdfium

#: Pixels of the longer side, whatever the size of the paper. Footnotes are legible, and a photograph stays small.
_PIXELS = 1400


def page_picture(path: Path, number: int) -> bytes:
    """A JPEG. Pages count from 1."""
    picture = BytesIO()
    with closing(pdfium.PdfDocument(path)) as document, closing(document[number - 1]) as page:
        page.render(scale=_PIXELS / max(page.get_size())).to_pil().convert("RGB").save(picture, "JPEG", quality=80)
    return picture.getvalue()
