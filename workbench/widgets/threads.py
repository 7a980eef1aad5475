"""The review panel's threads, and its box for a comment or a reply."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import TYPE_CHECKING

import ipywidgets
from markupsafe import Markup

from workbench.debates.comments import Discussion, Posted, comment, confirm_label
from workbench.debates.emitter import WINDOW, Consensus, emit_debate, run_once
from workbench.debates.threads import Threads
from workbench.debates.wording import author_key
from workbench.display import plural
from workbench.store.debates import LABELS
from workbench.widgets.actions import StaleError
from workbench.widgets.frame import MAX_OPTIONS, offer, options, row
from workbench.widgets.markup import Content, act, badge, shown, tag
from workbench.widgets.unsaved import field

if TYPE_CHECKING:
    from workbench.widgets.reviewing import ReviewPanel

#: Threads shown at first, and added by each request for more. One with an open debate is always shown.
PAGE = 20
_QUOTED_LENGTH = 120


class ThreadsSection:
    def __init__(self, panel: "ReviewPanel") -> None:
        self.panel = panel
        #: The digest of the comment that the text answers.
        self.reply_to: str | None = None
        self._most = PAGE
        self._posted: dict[str, Posted] = {}
        #: By digest, the refutations that may yet open a debate.
        self._waiting: dict[str, Consensus] = {}
        self.view, self.prompt, self.notice = panel.unsaved_pane(), panel.unsaved_pane(), panel.unsaved_pane()
        self.text = field("Comment", kind="lines").add_class("wb-grow").add_class("wb-compose")
        self.about = ipywidgets.Dropdown(description="About").add_class("wb-grow")
        self.label = ipywidgets.Dropdown(options=[("none", ""), *zip(LABELS, LABELS, strict=True)], description="Label")
        self.send = panel.button("Post the comment", self.post, button_style="primary")
        panel.watch(self.about, panel.renew)
        panel.acts |= {"reply": self._reply, "confirm": self._confirm, "open": self._open, "earlier": self._earlier}
        self.box = ipywidgets.VBox(
            [self.view, self.prompt, row(self.text), row(self.about, self.label, self.send), self.notice]
        ).add_class("wb-section")

    def post(self) -> None:
        panel = self.panel
        panel.answer_in(self.notice)
        panel.require_shown(comment_being_answered=self.reply_to)
        host = self._posted[self.reply_to].comment.host if self.reply_to else self.about.value
        label, text = self.label.value or None, self.text.value
        posted = comment(
            host, author=panel.author.value, text=text, label=label, reply_to=self.reply_to, study=panel.study
        )
        self.text.value, self.label.value, self.reply_to = "", "", None
        self._posted[posted.digest] = posted
        self._open(posted.digest, "Posted.")

    def draw(self, discussion: Discussion, hosts: Sequence[str]) -> list[Posted]:
        """Gives the first comment of each thread that is about the hosts, or about what is chosen under About."""
        panel = self.panel
        titles = {artifact.digest: artifact.title for artifact in discussion.artifacts}
        about = self.about.value if self.about.value in titles else hosts[0]
        listed = [digest for digest in dict.fromkeys([*hosts, about, *reversed(titles)]) if digest in titles]
        with panel.quietly():
            self.about.options = options((panel.withheld(titles[digest]), digest) for digest in listed[:MAX_OPTIONS])
            self.about.value = about if about in listed[:MAX_OPTIONS] else next(iter(listed), None)
        self._posted = {one.digest: one for one in discussion.comments if one.comment.host in (*hosts, about)}
        self.reply_to = self.reply_to if self.reply_to in self._posted else None
        self._waiting = self._candidates() if not discussion.damage else {}
        threads: dict[str, list[Posted]] = {}
        for digest, posted in self._posted.items():
            threads.setdefault(self._root(digest), []).append(posted)
        roots = [self._posted[digest] for digest in threads]
        newest = len(roots) - self._most
        seen = [one for at, one in enumerate(roots) if at >= newest or (one.debate and not one.debate.closing)]
        elsewhere = {digest: title for digest, title in titles.items() if digest != hosts[0]}
        hidden = len(roots) - len(seen)
        panel.show(
            self.view,
            tag("h4", "Comments"),
            (tag("p.note.bad", fault) for fault in discussion.damage),
            act(f"Show earlier threads ({hidden:,})", "earlier") if hidden else None,
            [tag("div.thread", self._thread(threads[root.digest], elsewhere)) for root in seen]
            or tag("p.muted", "Nobody has commented yet."),
        )
        self._draw_prompt()
        return roots

    def _draw_prompt(self) -> None:
        offer(self.about, not self.reply_to)
        self.send.description = "Post the reply" if self.reply_to else "Post the comment"
        heading: Content = tag("b", "A new comment. ")
        if self.reply_to:
            answered = self._posted[self.reply_to].comment
            quoted = shown(" ".join(answered.text.split()), _QUOTED_LENGTH)
            instead = act("Write a new comment instead", "reply", data_focus="compose")
            heading = [tag("b", f"A reply to {answered.author}: "), f"“{quoted}” ", instead]
        rule = (
            "It cannot be edited or deleted. A refutation opens a debate at once if it cites a unit, a digest, a DOI "
            "or a PMID, or when enough people have replied to it with that label."
        )
        self.panel.show(self.prompt, tag("div", heading), tag("div.muted", rule))

    def _thread(self, thread: Sequence[Posted], elsewhere: Mapping[str, str]) -> Iterator[Markup]:
        root = thread[0]
        if title := elsewhere.get(root.comment.host):
            yield tag("div.muted", f"About: {title}")
        for posted in thread:
            yield tag("div.said" if posted is root else "div.said.reply", self._comment(posted, root))
        if root.debate:
            state = f"closed as {root.debate.verdict}" if root.debate.closing else "open"
            yield tag(
                "div", f"Its debate is {state}. ", act("Show the debate", "debate", root.digest, data_focus="debate")
            )
        elif (consensus := self._waiting.get(root.digest)) is not None:
            needed, has = plural(consensus.threshold, "author"), len(consensus.candidate.refuters)
            needs = tag("div.muted", f"No debate yet. Without a citation it needs {needed} who refute, and has {has}.")
            yield tag("div", "It qualifies. ", act("Open its debate", "open", root.digest)) if consensus else needs
        elif root.label == "refutation":
            yield tag("div.muted", f"It has opened no debate. A refutation can do so for {WINDOW.days} days.")

    def _comment(self, posted: Posted, root: Posted) -> Iterator[Content]:
        said = posted.comment
        parent = self._posted.get(said.reply_to or "")
        answers = f" to {parent.comment.author}" if parent and parent is not root else None
        label = posted.label and badge(posted.label, "warn" if posted.label == "refutation" else "")
        yield byline(said.author, said.created_at, answers, " ", label)
        yield tag("div.text", said.text)
        yield act("Reply", "reply", posted.digest, data_focus="compose", aria_label=f"Reply to {said.author}")
        suggested = None if posted.label else said.suggested_label
        if suggested and author_key(said.author) == author_key(self.panel.author.value):
            yield act(f"Label it: {suggested}", "confirm", posted.digest)
        if suggested:
            yield tag("span.muted", f"Its words suggest the label {suggested}, which counts once its author gives it.")

    def _reply(self, digest: str) -> None:
        self.reply_to = digest or None
        self.panel.renew()

    def _earlier(self, _: str) -> None:
        self._most += PAGE
        self.panel.renew()

    def _confirm(self, digest: str) -> None:
        panel = self.panel
        panel.answer_in(self.notice)
        with panel.study.store.lock():
            # The button is offered only on a comment without a label.
            if label := Threads(panel.study.store).label(digest):
                raise StaleError(f"Nothing was saved: this comment already has the label {label}.")
            confirm_label(digest, author=panel.author.value, study=panel.study)
        self._open(digest, "Labelled.")

    def _open(self, digest: str, done: str = "") -> None:
        """Opens the debate of this comment's thread, if it now qualifies. Other threads are left as they are."""
        panel, root = self.panel, self._root(digest)
        panel.answer_in(self.notice)
        try:
            if consensus := self._candidates().get(root):
                emit_debate(consensus.candidate, study=panel.study)
                panel.debate.choose(root)
                done += " The refutation qualifies, so its debate is open below."
        finally:
            panel.renew()
        if done:
            panel.say(done.strip())

    def _candidates(self) -> dict[str, Consensus]:
        return {found.candidate.digest: found for found in run_once(dry_run=True, study=self.panel.study).considered}

    def _root(self, digest: str) -> str:
        while (parent := self._posted[digest].comment.reply_to) in self._posted:
            digest = parent
        return digest


def byline(name: str, at: datetime, *after: Content) -> Markup:
    return tag("div", tag("b", name), after, tag("span.muted", f" {at:%Y-%m-%d %H:%M} UTC"))
