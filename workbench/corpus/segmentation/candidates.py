"""The lines that may open a law's provisions by a word, and which of them open its schedules."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from workbench.corpus.languages.words import SECTION_LEVELS
from workbench.corpus.segmentation.lines import Line
from workbench.corpus.segmentation.openings import Opening, Openings
from workbench.corpus.segmentation.wording import is_finished, is_title

#: Of a document's lines, the opening share in which a list of contents may name its schedules.
FRONT = 0.25


def worded_openings(lines: Sequence[Line], grammar: Openings) -> dict[int, Opening]:
    """The notes below a section of the US Code quote whole Acts and orders, whose sections are none of the Code's."""
    found: dict[int, Opening] = {}
    section: Line | None = None
    in_notes = False
    for at, line in enumerate(lines):
        if not may_open(lines, at):
            continue
        if (opening := grammar.worded(words := line.words)) is None:
            in_notes = in_notes or (section is not None and grammar.notes.match(words) is not None)
        elif opening.head.startswith("§") and not (in_notes and section and line.indent > section.indent):
            found[at], section, in_notes = opening, line, False
        elif not in_notes or (opening.noun.level == "division" and section and line.indent <= section.indent):
            found[at] = opening
    return found


def may_open(lines: Sequence[Line], at: int) -> bool:
    """Plain text, or the first line of a heading."""
    mark = lines[at].mark
    return mark is None or (mark.kind == "heading" and not (at and lines[at - 1].mark is mark))


def find_schedules(lines: Sequence[Line], worded: Mapping[int, Opening]) -> list[int]:
    places = defaultdict(list)
    for at, opening in worded.items():
        if at and opening.noun.level == "schedule" and not runs_on(lines, at):
            # "Appendix A to § 5.1" is another than "Appendix A to § 5.2".
            owner = "".join(filter(str.isdigit, lines[at].words[:40])) if " to " in lines[at].words[:20].lower() else ""
            places[opening.noun.name, opening.number, owner].append(at)

    def is_entry(at: int) -> bool:
        return at <= FRONT * len(lines) or not any(is_finished(line.text) for line in lines[max(0, at - 5) : at])

    # The list may also name a schedule that the file lacks. Then the sections just above it are still to come.
    last = {opening.number + opening.noun.name: at for at, opening in worded.items()}

    def is_lacking(at: int) -> bool:
        above = (worded[other] for other in range(at - 8, at) if other in worded)
        nearest = [each for each in above if each.noun.level in SECTION_LEVELS][-1:]
        return is_entry(at) and any(last[each.number + each.noun.name] > at for each in nearest)

    chosen = (next((at for at in found if not is_entry(at)), found[-1]) for found in places.values())
    return sorted(at for at in chosen if not is_lacking(at))


def runs_on(lines: Sequence[Line], at: int) -> bool:
    """The line above breaks off in the middle of a sentence."""
    line, above = lines[at], lines[at - 1]
    if not at or line.gap or line.mark or above.mark or above.page != line.page or is_finished(above.text):
        return False
    last = above.text.rpartition(" ")[2]
    return last[-1:] == "," or (
        last.islower() and (len(last) <= 3 or not is_title(above.text)) and len(above.text) > 40
    )
