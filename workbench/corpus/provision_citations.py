"""Finding what a law's text cites: "Article 6(1)(a)", "§ 3 Abs. 2", "paragraphs 1 to 3 of Schedule 2", 第四条第二款.

A citation is a chain of groups, each a word with a list of numbers, and then perhaps the name of its document.
Nothing here knows the corpus: `provision_links` says what a citation points to.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal

from workbench.corpus.languages.words import SECTION_LEVELS, Lexicon, Noun
from workbench.corpus.provision_grammar import Grammar, Group, Owner

_UNSTATED = Owner()


@dataclass(frozen=True)
class Cited:
    """One provision, or one range of them."""

    start: int
    end: int
    words: str
    #: The word of its outermost number.
    noun: Noun
    #: Its numbers, outermost first. One in brackets keeps them: ("6", "(1)", "(a)").
    path: tuple[str, ...]
    last: tuple[str, ...] = ()
    #: The schedule or the division that it is said to lie in.
    within: "Cited | None" = None
    owner: Owner = _UNSTATED
    #: Where the chain that holds it starts.
    chain: int = 0
    #: It has a subsection that is named by a word, so that "or Absatz 2" after it is of the same section.
    form: Literal["plain", "descended"] = "plain"


def find_cited(text: str, lexicon: Lexicon, *, bare_numbers: bool = False) -> Iterator[Cited]:
    """In the order of the text. With `bare_numbers`, a number such as 1910.132 needs no word before it."""
    grammar = grammar_of(lexicon)
    for chain in grammar.chains(text, bare_numbers):
        end = chain[-1].end
        sole = grammar.sole_schedule.match(text, end)
        owner = grammar.owner(text, chain[0].start, sole.end() if sole else end)
        for cited in _read(chain):
            stop = owner.end
            if sole and cited.noun.level == "subsection" and (noun := lexicon.nouns.get(sole["word"].lower())):
                cited, stop = _placed(cited, Cited(*sole.span(), sole["word"], noun, ("",))), stop or sole.end()
            words = " ".join(f"{cited.words}{text[end:stop]}".split())
            yield replace(cited, words=words, owner=owner, chain=chain[0].start)


@cache
def grammar_of(lexicon: Lexicon) -> Grammar:
    return Grammar(lexicon)


def _read(chain: Sequence[Group]) -> list[Cited]:
    found: list[Cited] = []
    #: Index of the first citation in `found` that a later "of Article 6" may still complete.
    open_from = 0
    for before, group in zip([None, *chain], chain, strict=False):
        members = [
            Cited(
                group.start if m is group.members[0] else m.start,
                m.end,
                group.word + m.words,
                group.noun,
                m.path,
                m.last,
            )
            for m in group.members
        ]
        level, last = group.noun.level, found[-1] if found else None
        if level == "item" or not members:
            continue
        if last is None or before is None:
            found += members
        elif group.joint == "of":
            completed = _completed(found[open_from:], members, group, after_item=before.noun.level == "item")
            found[open_from:] = completed
        elif group.joint == "" and _holds(last.noun, group.noun):
            found[-1:] = [replace(each, within=last, words=f"{last.words}, {each.words}") for each in members]
        elif level == "subsection" and last.noun.level in SECTION_LEVELS and _descends(last, group):
            words = last.words if group.joint == "" and last.form == "plain" else _section_words(chain, last)
            found[-1:] = [last] * (last.form == "descended") + [_below(last, each, words) for each in members]
        else:
            open_from = len(found) if before.joint == "of" else open_from
            found += members
    return found


def _holds(outer: Noun, inner: Noun) -> bool:
    """A schedule or a division holds provisions, and in by-laws so does an article: "Article II, Section 3"."""
    if outer.name == inner.name or inner.level in ("schedule", "recital"):
        return False
    return outer.level in ("schedule", "division") or (outer.name, inner.name) == ("article", "section")


def _placed(cited: Cited, outer: Cited) -> Cited:
    return replace(cited, within=_placed(cited.within, outer) if cited.within else outer)


def _descends(last: Cited, group: Group) -> bool:
    """Whether `group` names subsections of the section cited before it.

    True for "§ 3 Abs. 2" and "§ 3 Abs. 1 oder Abs. 2". False for "section 3, subsection 4(2)", which is a list.
    """
    if last.last and last.form == "plain":
        return False
    whole = len(group.members[0].path) > 1 and group.members[0].path[0][0].isdigit() and last.noun.name != "article"
    return not whole and (last.form == "descended" or (group.joint == "" and len(last.path) == 1))


def _section_words(chain: Sequence[Group], last: Cited) -> str:
    return next(group.word + m.words for group in chain for m in group.members if last.start in (m.start, group.start))


def _below(section: Cited, member: Cited, words: str) -> Cited:
    stem = section.path[:1]
    last = stem + member.last if member.last else ()
    words = words + " " * words[-1].isascii() + member.words
    return replace(section, end=member.end, words=words, path=stem + member.path, last=last, form="descended")


def _completed(inner: Sequence[Cited], outer: Sequence[Cited], group: Group, after_item: bool) -> list[Cited]:
    """What "paragraph 2" becomes by "of Article 6", or by "of Schedule 2"."""
    suffix = group.joint_words + outer[0].words
    if any(held := [_holds(group.noun, each.noun) for each in inner]):
        return [
            replace(_placed(each, outer[0]), words=each.words + suffix, end=outer[0].end) if is_held else each
            for each, is_held in zip(inner, held, strict=True)
        ]
    relative = 0
    while relative < len(inner) and inner[-1 - relative].noun.level == "subsection":
        relative += 1
    kept, parts = inner[: len(inner) - relative], inner[len(inner) - relative :]
    if not parts or (after_item and group.noun.level == "subsection"):
        return [*inner, *outer]
    first = outer[0]
    whole = [
        replace(
            first,
            start=each.start,
            words=each.words + suffix,
            path=first.path + each.path,
            last=each.last and first.path + each.last,
        )
        for each in parts
    ]
    return [*kept, *whole, *outer[1:]]
