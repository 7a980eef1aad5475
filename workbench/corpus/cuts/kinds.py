"""The kinds of cut, as a protocol states them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BeforeValidator, Field, JsonValue, model_validator

from workbench.corpus.cuts import streams
from workbench.corpus.cuts.sentences import sentences
from workbench.corpus.cuts.splitters import place_chunks
from workbench.corpus.cuts.streams import Range, Stream
from workbench.corpus.cuts.windows import windows
from workbench.errors import InputError
from workbench.plugins import CallName, plugin
from workbench.progress import track
from workbench.store.cuts import Cut
from workbench.store.records import Model
from workbench.store.snapshot import Snapshot

#: A chunk's size in bytes. Under 16 is hardly a phrase, and could make more chunks than there are words.
Size = Annotated[int, Field(ge=16, le=2**30)]


@dataclass(frozen=True)
class Outline:
    """What a cut may know of a snapshot's structure: each unit's section, and whether it states anything."""

    snapshot: Snapshot
    sections: NDArray[np.int64]
    is_passage: NDArray[np.bool_]

    def cut(self, texts: Iterable[Stream], ranges: Callable[[Stream], Iterable[Range]]) -> Cut:
        """Blank chunks are left out."""
        chunks = (
            text.stretches(start, end) for text in texts for start, end in ranges(text) if text.text[start:end].strip()
        )
        return Cut(self.snapshot, [(number, *span) for number, spans in enumerate(chunks) for span in spans])


class UnitCut(Model):
    kind: Literal["unit"] = "unit"

    def describe(self) -> str:
        return "whole units"

    def apply(self, outline: Outline) -> Cut:
        return Cut(outline.snapshot)


class SectionCut(Model):
    kind: Literal["section"] = "section"

    def describe(self) -> str:
        return "whole sections"

    def apply(self, outline: Outline) -> Cut:
        sections = streams.sections(outline.snapshot, outline.sections, outline.is_passage)
        return outline.cut(sections, lambda stream: [(0, len(stream.text))])


class WindowCut(Model):
    kind: Literal["window"] = "window"
    bytes: Size = 500
    overlap: int = Field(0, ge=0)

    def describe(self) -> str:
        return f"windows of {self.bytes:,} bytes" + (f" that overlap by {self.overlap:,}" if self.overlap else "")

    @model_validator(mode="after")
    def _advances(self) -> Self:
        if 10 * self.overlap > 9 * self.bytes:
            raise ValueError(f"an overlap may be at most nine tenths of the {self.bytes} bytes of a window")
        return self

    def apply(self, outline: Outline) -> Cut:
        texts = streams.documents(outline.snapshot)
        return outline.cut(texts, lambda stream: windows(stream.text, self.bytes, self.overlap))


class SentenceCut(Model):
    kind: Literal["sentences"] = "sentences"
    bytes: Size = 500

    def describe(self) -> str:
        return f"runs of whole sentences up to {self.bytes:,} bytes"

    def apply(self, outline: Outline) -> Cut:
        """No chunk joins two units, which are rules of their own."""
        units = streams.sections(outline.snapshot, np.arange(len(outline.snapshot)), outline.is_passage)
        return outline.cut(units, lambda stream: sentences(stream.text, self.bytes))


class PythonCut(Model):
    kind: Literal["python"] = "python"
    call: CallName
    #: Keyword arguments for the function.
    options: dict[str, JsonValue] = {}  # noqa: RUF012

    def describe(self) -> str:
        return f"the chunks that {self.call} cuts"

    def apply_with(self, outline: Outline, split: Callable[[str, str], Iterable[Any]]) -> Cut:
        """`split` takes a description of a document, for messages, and its text."""

        def ranges(stream: Stream) -> list[Range]:
            text, document = stream.text.decode(), f'the document "{stream.document_id}"'
            chunks = split(document, text)
            try:
                return list(place_chunks(text, chunks))
            except InputError as error:
                raise InputError(f"{self.call} cannot cut {document}: {error}") from None

        texts = [stream for stream in streams.documents(outline.snapshot) if stream.text.strip()]
        return outline.cut(track(texts, f"Cutting documents with {self.call}", len(texts)), ranges)


def written_out(stated: Any) -> Any:
    """A cut's name alone stands for its defaults, and an installed package's cut for a call of its function."""
    stated = {"kind": stated} if isinstance(stated, str) else stated
    if isinstance(stated, dict) and (call := plugin("cuts", stated.get("kind"), _OWN)):
        return {"kind": "python", "call": call, "options": {key: stated[key] for key in stated if key != "kind"}}
    return stated


_OWN = [kind.model_fields["kind"].default for kind in (UnitCut, SectionCut, WindowCut, SentenceCut, PythonCut)]
CutSettings = Annotated[
    UnitCut | SectionCut | WindowCut | SentenceCut | PythonCut,
    Field(discriminator="kind"),
    BeforeValidator(written_out),
]
