"""Suggesting a label for a comment. A suggestion never counts until its author confirms it."""

import re

from workbench.store.debates import Label

#: Cues by label; the first label with a cue in the text is suggested. An objection comes before the rest because
#: it often ends in a question or a proposal, and denied errors ("not wrong") are removed before any is sought.
CUES: dict[Label, str] = {
    "refutation": r"\b(?:wrong(?:ly)?|incorrect(?:ly)?|false|mistaken?|flawed|invalid|mislabell?ed|misleading|"
    r"refut\w+|contradict\w*|disagree\w*|dispute\w*|disprove\w*|"
    r"(?:not|\w+n't|cannot|fails? to) (?:be )?"
    r"(?:hold|follow|agree|reproduc\w+|replicat\w+|support\w*|true|right|correct))\b",
    "action": r"\b(?:to-?do|action|please|i will|i'll|we will|we'll|must|needs? to)\b",
    "proposal": r"\b(?:propos\w+|suggest\w*|we (?:could|should)|let's|how about|what if|why not)\b",
    "question": r"\?|^(?:why|how|what|which|when|where|who|does|do|is|are|can|could)\b",
    "support": r"\b(?:agree\w*|support\w*|confirm\w*|reproduc\w+|replicat\w+|"
    r"convincing|correct|consistent|looks good)\b",
}
_DENIED_ERROR = r"(?:\bnot|n't|\bnothing|\bno) (?:wrong|incorrect|mistaken?|disagree\w*|contradict\w*|dispute)\b"


def suggest_label(text: str) -> Label | None:
    """The label that the wording points to, if any. The cues are English."""
    words = re.sub(_DENIED_ERROR, " ", " ".join(text.lower().replace("’", "'").split()))
    return next((label for label, cue in CUES.items() if re.search(cue, words)), None)
