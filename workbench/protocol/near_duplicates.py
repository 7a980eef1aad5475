"""Questions that are development questions in other words."""

from collections.abc import Mapping

from workbench.store.exposure import NearDuplicate

#: Cosine of TF-IDF over pieces of words, which survives typos, inflection and a new order. docs/lineage.md gives
#: how often it flags questions that are distinct.
THRESHOLD = 0.6
#: Questions compared at once, which bounds the memory.
_BATCH = 512


def near_duplicates(questions: Mapping[str, str], seen: Mapping[str, str]) -> list[NearDuplicate]:
    """`questions` maps ids to normalised texts, and `seen` maps normalised texts to how a report names them."""
    if not questions or not seen:
        return []
    # Imported here: scikit-learn takes over a second to load, and only held-out questions need it.
    from sklearn.feature_extraction.text import TfidfVectorizer

    vectors = TfidfVectorizer(analyzer="char_wb", ngram_range=(4, 4), sublinear_tf=True).fit_transform(
        [*questions.values(), *seen]
    )
    ids, names = list(questions), list(seen.values())
    own, known = vectors[: len(ids)], vectors[len(ids) :].T.tocsr()
    found = []
    for first in range(0, len(ids), _BATCH):
        for question_id, row in zip(ids[first:], (own[first : first + _BATCH] @ known).toarray(), strict=False):
            if row.max() >= THRESHOLD:
                similarity = round(100 * row.max())
                found.append(
                    NearDuplicate(question_id=question_id, resembles=names[row.argmax()], similarity=similarity)
                )
    return found
