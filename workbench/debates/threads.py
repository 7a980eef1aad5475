"""A study's comments, with their replies and the labels that count."""

from collections import defaultdict
from collections.abc import Iterator

from workbench.debates.wording import named_digests
from workbench.errors import InputError
from workbench.store.debates import Comment, ConfirmedLabel, Label
from workbench.store.store import Store


class Threads:
    """Reads the comments once. Each is known by its digest, whose UUID is the `comment_id`."""

    def __init__(self, store: Store, faults: list[str] | None = None) -> None:
        """`faults` is as for `Store.records`. Omit it before writing, so that a damaged record raises an error.

        Such a record may hold the label that counts.
        """
        self.comments = dict(sorted(store.records(Comment, faults).items(), key=lambda item: item[1].created_at))
        self._replies: dict[str | None, list[str]] = defaultdict(list)
        for digest, comment in self.comments.items():
            self._replies[comment.reply_to].append(digest)
        #: Replies to a comment that is missing or damaged.
        self.orphans = [key for key, one in self.comments.items() if one.reply_to and one.reply_to not in self.comments]
        confirmed = store.records(ConfirmedLabel, faults)
        replaced = {parent for record in confirmed.values() for parent in record.parents}
        self._confirmed: dict[str, dict[str, Label]] = defaultdict(dict)
        for digest, record in confirmed.items():
            if digest not in replaced:
                self._confirmed[record.comment][digest] = record.label

    @property
    def top_level(self) -> list[str]:
        """The comments that are no reply, oldest first."""
        return self._replies[None]

    @property
    def refutations(self) -> list[str]:
        """Those of `top_level` whose label, as it counts, is refutation."""
        return [digest for digest in self.top_level if self.label(digest) == "refutation"]

    def confirmations(self, digest: str) -> dict[str, Label]:
        """A comment's confirmed labels that no later one replaces, by the digest of each record."""
        return self._confirmed.get(digest, {})

    def label(self, digest: str) -> Label | None:
        """The label that the author gave or confirmed. Where merged clones disagree, none counts until confirmed."""
        labels = set(self.confirmations(digest).values())
        if not labels:
            return self.comments[digest].label
        return labels.pop() if len(labels) == 1 else None

    def thread(self, digest: str) -> Iterator[str]:
        """A comment and all the replies below it, at any depth, in reading order."""
        stack = [digest]
        while stack:
            yield (current := stack.pop())
            stack.extend(reversed(self._replies.get(current, ())))

    def find(self, name: str) -> str:
        """The digest of the comment that has this id, or an id that starts so."""
        found = named_digests(name, self.comments)
        if len(found) != 1:
            cause = "is the start of several ids" if found else "names no comment in this study"
            raise InputError(f'"{name}" {cause}. `workbench comments` lists the comments.')
        return found[0]
