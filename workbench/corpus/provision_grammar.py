"""The patterns of a law's citations, made from the words of its languages."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from workbench.corpus.languages.numerals import HAN, ROMAN, numerals_of
from workbench.corpus.languages.words import SECTION_LEVELS, Lexicon, Noun, any_of
from workbench.corpus.segmentation.openings import CODE_NUMBER

#: Groups in a chain, and members in a list. More are cut there, which keeps the work linear.
LONGEST_LIST = 40
#: Stands for the number in "the preceding paragraph".
PREVIOUS = "previous"

#: White space without a blank line.
_GAP = r"[^\S\n]{0,12}+\n?+[^\S\n]{0,60}+"
_PART = r"\((?:\d{1,3}[A-Za-z]{0,9}(?:\.\d{1,3})?|[a-z]{1,2}(?:\.\d{1,2})?|[ivx]{1,5}|[A-Z]|[IVX]{2,4})\)"
_DESCRIPTION = rf"(?:{_GAP}\((?:[^()]|\([^()]{{1,40}}\)){{4,200}}\))?"
_ACRONYM = r"[A-ZÄÖÜ][a-zäöü]{0,8}(?:[.-]?[A-ZÄÖÜ][a-zäöü]{0,8}){1,9}\b\.?"
#: Ends what stands before a section of another law: "Pub. L. 107–207, § 2", "2019, c. 10, s. 19".
_SOURCE = r"(?:\b(?:ch|c|No|div)\. ?\w{1,6}|\d[–/-]\d[\w/]{0,12}|\btitle [IVXL]{1,8}),"
#: French Canada cites an item with its section: "alinéa 5(1)a)", "alinéa 2a)".
_CITED_IN_FULL = re.compile(r"\d[\d.]{0,8}(?:\([\d.]{1,6}\))?[a-z]{1,2}\)")
#: Where a word starts, also after the number of its sentence: "²Absatz 1", "gilt. 2Absatz 1".
_WORD_START = r"(?:(?<![\w.§-])|(?<=[⁰¹²³⁴-⁹])|(?<=[.)] \d)|(?<=[.)] \d\d))"


class Member(NamedTuple):
    start: int
    end: int
    words: str
    path: tuple[str, ...]
    last: tuple[str, ...] = ()


class Group(NamedTuple):
    start: int
    end: int
    #: As printed, with the space after it.
    word: str
    noun: Noun
    members: Sequence[Member]
    #: How it follows the group before: directly or after a comma, as in a list, or as its owner.
    joint: Literal["", "and", "to", "of"] = ""
    joint_words: str = ""


class Owner(NamedTuple):
    """Whose provision is cited: "unstated"; "this" law or "this schedule"; "that section"; or an "other" document."""

    kind: Literal["unstated", "this", "this schedule", "that section", "other"] = "unstated"
    #: Of another document, the words in which its name starts.
    name: str = ""
    end: int = 0


class Grammar:
    def __init__(self, lexicon: Lexicon) -> None:
        self.nouns, numerals, pattern = lexicon.nouns, numerals_of(lexicon), lexicon.pattern
        words = any_of(form for form in self.nouns if "{}" not in form)
        around = [re.escape(form).replace(r"\{\}", rf"(?:{HAN}|\d{{1,5}})") for form in self.nouns if "{}" in form]
        endings = "|".join(re.escape(form.partition("{}")[2]) for form in self.nouns if "{}" in form)
        group = (
            rf"{_WORD_START}(?P<before>{pattern('previous')}\s)?(?P<word>{words}){_GAP}(?P<after>{pattern('previous')})?"
            rf"|(?P<around>(?:{'|'.join(around)})(?:之{HAN})?)|{pattern('previous')}(?P<ending>{endings})(?!件)"
        )
        self._group = re.compile(group)
        self._group_or_number = re.compile(rf"{group}|(?<![\w.$£€,-])(?={CODE_NUMBER}(?![\d%]))")
        parts = rf"(?P<parts>(?:(?: (?=\(\d{{1,2}}[a-z]?\)))?{_PART}){{0,8}})"
        self._member = re.compile(
            rf"(?P<stem>{numerals.any}|[A-Z]\b(?!['’.]\w))?{parts}(?:\.?[a-z]\))?(?![/%]|,\d{{3}})"
        )
        self._item = re.compile(rf"(?P<stem>{numerals.any}|[a-z]{{1,2}}\)|[a-z]\b)?{parts}")
        joins, through, determiner = pattern("joins"), pattern("through"), rf"(?:{pattern('determiners')}{_GAP})"
        self._between = re.compile(
            rf"{_DESCRIPTION}(?:(?P<to>{_GAP}(?:{through}|[–—-]))|(?P<comma>,)?{_GAP}(?P<and>{joins})?){_GAP}"
        )
        minor = any_of(form for form, noun in self.nouns.items() if noun.level in ("item", "subsection"))
        # "second subparagraph", "erster Halbsatz", "above", "ff."
        self._filler = (
            rf"(?:,?{_GAP}(?:\w{{4,9}} {minor}(?!\s*[\d(])|above\b|below\b|ff?\.|et seq\.?)){{0,2}}{_DESCRIPTION}"
        )
        self._joint = re.compile(
            rf"{self._filler},?{_GAP}(?:(?P<of>{pattern('of')})|(?P<to>{through})|(?P<and>{joins}))?{_GAP}{determiner}?"
        )
        self._goes_on = re.compile(rf"\s+(?:{joins}|{through}|{pattern('of')}|{determiner}|{words})")
        self._through = re.compile(through)
        of = rf"{self._filler},?{_GAP}(?:{pattern('of')}{_GAP})"
        named = (
            rf"(?:(?:[A-ZÄÖÜÉ\d(][^\s,;:]{{0,40}}|and|of|for|und)\s+){{0,10}}(?:\w{{1,20}}\s+)??{pattern('documents')}"
        )
        owning = any_of(set(lexicon.words("of")) - set(lexicon.words("through")))
        self._this = re.compile(rf"{of}?{determiner}?{pattern('this')}(?:\s+(?P<word>[\w§-]+))?")
        self._that = re.compile(rf"{of}?{determiner}?{pattern('that')}(?:\s+(?P<word>[\w§-]+))?")
        self._other = re.compile(
            rf"(?:{of}{determiner}?|{self._filler}{_GAP}{determiner})(?P<name>{named})"
            rf"|{self._filler},?{_GAP}{owning}{_GAP}{determiner}?(?P<capital>[A-ZÉ“\"][\w.]+)"
            rf"|, (?P<apposed>(?:[A-Z][a-z]{{2,30}} ){{1,6}}(?=[A-Z]){pattern('documents')})(?=[.,;)]| \d{{4}}| of \d)"
            rf"|(?: ff?\.)? (?P<short>{_ACRONYM}(?<!\.)|(?=[A-ZÄÖÜ]){pattern('documents')})"
        )
        self._document = re.compile(pattern("documents"))
        self._of = re.compile(of)
        this = rf"(?P<this>{pattern('this')}\s?(?:\w{{1,20}},\s+)?)"
        titled = rf"(?:[A-Z][\w()]{{0,30}} |\d{{4}} |principal ){{1,8}}(?=[A-Z]){pattern('documents')}(?: \d{{4}})?,"
        unspaced = "|".join(re.escape(word[1:]) for word in lexicon.words("documents") if word[-1] >= "\u2e80")
        self._before = re.compile(
            rf"(?:{this}|(?P<name>(?:\b(?:{_ACRONYM}|{titled})|{_SOURCE})\s+|《[^《》]{{1,60}}》|(?<!依)(?:{unspaced})))$"
        )
        self._its = re.compile(rf"\b{pattern('its')}\s+$")
        schedule = any_of(form for form, noun in self.nouns.items() if noun.level == "schedule")
        #: "paragraph 1 of the Schedule", where a law has only one.
        self.sole_schedule = re.compile(rf"{of}{determiner}(?P<word>{schedule})(?!\s*(?:{numerals.any}|[A-Z]\b))")
        self.amends = re.compile(pattern("amends"))

    def chains(self, text: str, bare_numbers: bool) -> Iterator[list[Group]]:
        pattern, at = self._group_or_number if bare_numbers else self._group, 0
        while at < len(text) and (found := pattern.search(text, at)):
            chain: list[Group] = []
            group = self._read_group(text, found)
            while group and len(chain) < LONGEST_LIST:
                chain += self._split(chain, group, text)
                group = self._next_group(text, group)
            if chain:
                yield chain
            at = chain[-1].end if chain else max(found.end(), found.start() + 1)

    def owner(self, text: str, start: int, end: int) -> Owner:
        has_of = self._of.match(text, end) is not None
        if (found := self._this.match(text, end)) and found["word"]:
            noun = self.nouns.get(found["word"].lower())
            if noun or self._document.match(found["word"]):
                return Owner("this schedule" if noun and noun.level == "schedule" else "this", end=found.end())
        if found := self._that.match(text, end):
            word = found["word"] or ""
            noun, is_document = self.nouns.get(word.lower()), self._document.match(word)
            if has_of and noun and not is_document and noun.level != "division":
                return Owner("that section", end=found.end())
            if (is_document and (has_of or word[0].isupper())) or (has_of and noun):
                return Owner("other", end=found.end())
            if "thereof" in found[0]:
                return Owner("other", end=found.start("word") - 1 if word else found.end())
        if found := self._other.match(text, end):
            begin = found.start(found.lastgroup or 0)
            return Owner("other", text[begin : begin + 160], _name_end(text, found.end()))
        if before := self._before.search(text, max(0, start - 80), start):
            return Owner("this") if before["this"] else Owner("other", before["name"].strip("《》, \n"))
        return Owner("other") if self._its.search(text, max(0, start - 12), start) else Owner()

    def _next_group(self, text: str, last: Group) -> Group | None:
        joint = self._joint.match(text, last.end)
        found = self._group.match(text, joint.end()) if joint else None
        if not (joint and found and (group := self._read_group(text, found))):
            return None
        if joint["to"] or (joint["of"] and self._through.match(joint["of"])):
            # "section 3 to section 7" is a range, and "paragraph 3 of Part 1 to Schedule 2" is not.
            kind: Literal["", "and", "to", "of"] = "of" if group.noun.level == "schedule" != last.noun.level else "to"
        else:
            kind = "of" if joint["of"] else "and" if joint["and"] else ""
        return group._replace(joint=kind, joint_words=joint[0])

    def _split(self, chain: list[Group], group: Group, text: str) -> list[Group]:
        """Joins "第三条至第五条" into one range. In "§§ 3 Abs. 1, 5 Abs. 2" the 5 is a section again."""
        if group.joint == "to" and chain[-1].noun.name == group.noun.name:
            *others, first = chain[-1].members
            last = group.members[0]
            member = first._replace(end=last.end, words=text[first.start : last.end], last=last.path)
            chain[-1] = chain[-1]._replace(end=group.end, members=[*others, member, *group.members[1:]])
            return []
        section = next((each for each in reversed(chain) if each.noun.level in SECTION_LEVELS), None)
        if section is None or not section.word.startswith("§§") or group.noun.level not in ("subsection", "item"):
            return [group]
        after = self._group.match(text, group.end + 1)
        again = after and after["word"] and getattr(self.nouns.get(after["word"].lower()), "level", "") == "subsection"
        for index, member in enumerate(group.members[1:], 1):
            if _count(member) > max(_count(section.members[-1]), _count(group.members[index - 1]) + 3) or (
                again and member is group.members[-1]
            ):
                rest = section._replace(start=member.start, end=group.end, members=group.members[index:], joint="and")
                return [group._replace(members=group.members[:index]), rest]
        return [group]

    def _read_group(self, text: str, found: re.Match[str]) -> Group | None:
        start, end = found.span()
        if printed := found["around"]:
            number = re.sub(r"^\D??(" + HAN + r"|\d+)[^之]+", r"\1", printed, count=1)
            noun = self.nouns.get(re.sub(rf"{HAN}|\d+", "{}", printed.partition("之")[0], count=1))
            return noun and Group(start, end, "", noun, [Member(start, end, printed, (number,))])
        if ending := found["ending"]:
            noun = next(noun for form, noun in self.nouns.items() if form.endswith("{}" + ending))
            return Group(start, end, "", noun, [Member(start, end, found[0], (PREVIOUS,))])
        word = " ".join((found["word"] or "§").split())
        # After "§ 3 Abs. 1", "S. 2" is a sentence.
        if not (noun := self.nouns.get("satz" if word == "S." else word.lower())):
            return None
        members = list(self._members(text, end, noun, is_plural=word[-1] in "s§.ne"))
        if (
            members
            and noun.level == "item"
            and noun.name == "subparagraph"
            and re.match(r"\(\d|\d+\(", members[0].words)
        ):
            # Canada cites it in full, 79(1)(b)(iii), and in a UK schedule (1) is a paragraph's first level.
            noun = noun._replace(level="subsection")
        if members and noun.name == "alinéa" and _CITED_IN_FULL.match(text, end):
            noun, members = noun._replace(level="subsection"), [_in_full(each) for each in members]
        if members and not found["after"]:
            return Group(start, members[-1].end, text[start:end], noun, members)
        if (found["before"] or found["after"]) and word.lower() in (noun.name, *_singulars(noun)):
            return Group(start, end, "", noun, [Member(start, end, found[0].strip(), (PREVIOUS,))])
        return None

    def _members(self, text: str, at: int, noun: Noun, is_plural: bool) -> Iterator[Member]:
        pattern = self._item if noun.level == "item" else self._member
        member = _member(pattern.match(text, at), None)
        for _ in range(LONGEST_LIST):
            if member is None:
                return
            between = self._between.match(text, member.end)
            is_joined = between and (between["to"] or between["comma"] or between["and"])
            following = _member(pattern.match(text, between.end()), member) if between and is_joined else None
            if (
                between
                and following
                and _opens_item(text, between, following, is_plural or bool(self._goes_on.match(text, following.end)))
            ):
                following = None
            if between and following and between["to"] and not member.last:
                member = member._replace(
                    end=following.end, words=text[member.start : following.end], last=following.path
                )
            else:
                yield member
                member = following


def _in_full(member: Member) -> Member:
    """The letter of "2a)" is an item's, and does not make an inserted section."""
    found = re.fullmatch(r"([\d.]+)([a-z]+)", member.words)
    return member._replace(path=(found[1], f"({found[2]})")) if found else member


def _singulars(noun: Noun) -> list[str]:
    return [entry.partition("/")[0] for entry in getattr(noun.language, noun.level)]


def _member(found: re.Match[str] | None, before: Member | None) -> Member | None:
    """In a list, "(2)" after "3(1)" is 3(2). A number of another kind than the one before it ends the list."""
    if found is None or not (found["stem"] or found["parts"]):
        return None
    path = tuple(filter(None, [found["stem"], *re.findall(_PART, found["parts"])]))
    if before and found["stem"]:
        if _kind(path[0]) != _kind(before.path[0]) or path[0][0] == "(":
            return None
    elif before:
        known = before.last or before.path
        alike = [at for at, part in enumerate(known) if part[0] == "(" and _kind(part) == _kind(path[0])]
        if not alike:
            return None
        is_numeral = all(
            re.fullmatch(ROMAN, part.strip("()").upper()) and part != "(c)" for part in (path[0], known[alike[-1]])
        )
        path = known[: alike[-1] if is_numeral else alike[0]] + path
        return Member(found.start(), found.end(), "".join(path), path)
    return Member(found.start(), found.end(), found[0], path)


def _opens_item(text: str, between: re.Match[str], member: Member, is_listed: bool) -> bool:
    """Whether a number after a citation opens the next item of the sentence's own list, or is an amount."""
    after = text[member.end : member.end + 3]
    if "\n" in between[0] and ((after[:1] in ".)" and after[1:2].isspace()) or (between["comma"] and between["and"])):
        return True
    only_comma = between["comma"] and not between["and"]
    return bool(only_comma and not is_listed and after[1:].isalpha() and member.words[-1] != ")")


def _kind(number: str) -> tuple[bool, bool, bool]:
    first = number.lstrip("(")[0]
    return number[0] == "(", first.isdigit(), first.isupper()


def _count(member: Member) -> int:
    digits = re.match(r"\d+", member.path[0])
    return int(digits[0]) if digits else 0


def _name_end(text: str, end: int) -> int:
    """With the year or the number after a law's name: "Act 1998", "Regulation (EU) 2016/679"."""
    found = re.compile(r"(?: [A-Z]\w{1,30}){0,6}(?: \([A-Z]{2,3}\))?(?: No)?(?: \d{1,4}(?:/\w{1,4}){0,2}\b)?").match(
        text, end
    )
    return found.end() if found else end
