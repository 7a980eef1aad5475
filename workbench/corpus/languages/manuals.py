"""The English words by which manuals, rulebooks and their memos are read. Each is a choice of a regular expression.

Laws are read by the words in the TOML files beside this one. Numbers, markup and layout need no words.
"""

# Cutting.

#: How divisions nest, outermost first. A schedule has parts of its own.
RANKS = {"volume": 1, "appendix": 2, "annex": 2, "schedule": 2, "chapter": 3, "part": 3, "section": 4, "article": 5}
#: Divisions whose paragraphs are numbered afresh, often in another way.
APPENDICES = ("appendix", "annex", "schedule")
NOTE = r"Notes?|NOTES?|NB|N\.B\."
EXAMPLE = "Example"
CAPTIONS = "table|diagram|figure"
CONTENTS = (
    r"(?:(?:table|list) of )?contents(?:\s+(?:para(?:graph)?|page)s?)?:?|subpages"
    r"|(?:in|on) this (?:chapter|section|part|page):?|arrangement of \w+"
)
RESERVED = "reserved|spare|not used|deleted|omitted|revoked|repealed"
#: A line that ends on one of these leaves its sentence open.
OPEN_ENDS = "is|are|be|if|where|when|that|and|or|of|to|in|at|the|a|for|see|includes?|means|must|may|has|have"
#: With one of these and a full stop, words are a sentence and no title.
VERBS = "shall|must|may|will|is|are|means|cannot|agrees|has|have|does|should"
#: A footnote that has one of these cites a law.
LAW_ABBREVIATIONS = "Act|[Rr]egs?|Regulations|Order|Sch|s|SI|para|[Aa]rt|v"

# References.

#: Each says that the number after it is a reference.
CUES = ("paragraph", "para", "rule", "section", "article", "clause", "regulation", "chapter", *APPENDICES)
#: Those that, in a manual, introduce the provisions of a law and not the manual's own paragraphs.
STATUTE_CUES = ("section", "article", "regulation")
INSTRUMENTS = "Act|Regs|Regulations|Order|Directive"
#: After the name of a law: "SPC Regs, reg 5".
PARTS_OF_A_LAW = "s|ss|section|regs?|regulation|art|article|sch|schedule|part|para|paragraph"
AND_FOLLOWING = r"et\.?\s+seq|onwards?|ff\b|and following"

# Exceptions, in laws too.

#: The three patterns below each need one of these, and most citations have none near.
BEARING_WORDS = ("unless", "except", "subject", "but", "save", "apply", "despite", "notwithstanding", "derogation")
#: Before a citation of what limits this unit: "unless DMG 77119 applies". An aside, "(see ...)", is not that.
LIMITED_BY = (
    r"except(?:ions?)?\b(?:[^.;:]|\.\d)*|subject to (?:the \w+ (?:in|of|at) )?|but see (?:also )?"
    r"|(?:unless|save (?:as|where)|not apply (?:where|if|when|to))\b(?:(?!\(see )(?:[^.;:]|\.\d))*"
)
#: Before and after a citation of what this unit limits: "despite Rule 4.2", "DMG 77117 does not apply".
OVERRIDES = "despite|notwithstanding|exceptions? to|derogation from"
DOES_NOT_APPLY = "(?:does|do|shall|will|would) not apply"
#: After these, "does not apply" only states a condition.
CONDITIONS = "if|where|when|whom|which|unless"
EXCEPTIONS_HEADING = "exceptions?"

# Definitions, in laws too.

DEFINITION_HEADING = "(?:the )?(?:meaning|definition) of (?:an? |the )?"
#: Under such a heading, a term holds throughout its document.
GLOSSARY_HEADING = "definitions?|interpretation|glossary|terms"
#: Each opens a definition that holds only nearby: "In this section", "For the purposes of DMG 85066".
LIMITED_TO = (
    r"(?:[Ii]n|purposes? of) (?:this (?:section|subsection|paragraph|regulation|rule|article)\b"
    r"|(?:(?:sub)?sections?|paragraphs?) [\d(]|(?:[A-Z]{2,4} )?[A-Z]?\d{4,6}\b)"
)
#: Before "means", a phrase with one of these is a clause and no term.
NOT_IN_TERM = (
    "this|that|these|those|which|what|it|they|he|she|there|by|other|any|such|all|also|now|only|is|are|was|were|be"
    "|has|have|if|when|where|but|so|as|not|no|can|may|will|would|usually|normally|generally"
)

# Memos. A memo is a short document that updates a manual. A rule points to it with "[See Memo 09-25]", and it
# ends with a list of the rules that it annotates, each perhaps with its own paragraphs: "77140 (Para 15-17)".

MEMO = "memo"
POINTER = "see"
ANNOTATES = r"(?:annotated|noted)\s+(?:against|at|in)|annotates"
ANNOTATIONS_HEADING = "annotations?"
OWN_PARAGRAPHS = r"para(?:graph)?s?\.?"
