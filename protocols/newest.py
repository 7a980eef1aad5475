"""The functions of newest.toml. They give several forms of hit, and are not meant to rank well."""


def search(question: str) -> list[str]:
    return ["ism-chapter-12:12060", "no such unit", "sweeping of chimneys", "ism-memo-02-31"]


def shortest_first(question: str, texts: list[str]) -> list[int]:
    return [-len(text) for text in texts]
