"""Real models against sentence-transformers itself. They need PyTorch, so `.ci/sentence-transformers` runs them."""

import shutil

import numpy as np
import pytest

from tests.ranking.benches import passages, rankers_of
from tests.ranking.studies import BM25, Trial
from workbench.errors import InputError
from workbench.ranking.neural.files import find_model, model_inputs
from workbench.ranking.neural.onnx_model import OnnxModel
from workbench.ranking.rankers import Rankers
from workbench.store.questions import Question

st = pytest.importorskip("sentence_transformers", reason="run .ci/sentence-transformers")

MINI, RERANKER = "sentence-transformers/all-MiniLM-L6-v2", "cross-encoder/ms-marco-MiniLM-L6-v2"
TEXTS = [
    "Capital above the limit ends entitlement.",
    "The grant is not paid to a person who lives abroad, unless the absence is temporary.",
    "Payment stops after four weeks in hospital.",
    "Café owners pay £12.50 (see § 4).",
    "A claim must be made in writing, and be signed by the claimant or by an appointee. " * 8 + "It is then decided.",
]
QUESTION = "too much cash saved"


def embedded(folder, **settings):
    arm = {"kind": "embedding", **settings}
    return rankers_of(passages(folder, TEXTS), arm, questions=[Question("q", QUESTION)])


def assert_same(rankers, expected):
    """Rounding moves a frozen number by at most a half. float32 sums in another order may add a hundredth to that."""
    store, derived = rankers.collection.store, rankers.arms[0].derived
    frozen = b"".join(store.get(derived[name], name) for name in ("passage_vectors", "question_vectors"))
    exact = 2048 * expected / np.linalg.norm(expected, axis=1, keepdims=True)
    assert np.abs(np.frombuffer(frozen, "<i2").reshape(exact.shape) - exact).max() <= 0.51


@pytest.mark.parametrize(
    ("model", "peer", "question_prefix", "passage_prefix"),
    [
        ("intfloat/e5-small-v2", None, "query: ", "passage: "),
        ("sentence-transformers/all-mpnet-base-v2", None, "", ""),
        ("Xenova/all-MiniLM-L6-v2", MINI, "", ""),
    ],
)
def test_a_model_by_name_gives_the_vectors_of_sentence_transformers(
    tmp_path, model, peer, question_prefix, passage_prefix
):
    rankers = embedded(tmp_path, model=model, question_prefix=question_prefix, passage_prefix=passage_prefix)
    texts = [*(passage_prefix + text for text in TEXTS), question_prefix + QUESTION]
    assert_same(rankers, st.SentenceTransformer(peer or model).encode(texts))
    [new] = Rankers(rankers.collection, rankers.arms).rank("embedding", [Question("", "emigrating overseas")], 1)
    assert new.unit_ids == ["1"]


def test_a_saved_model_keeps_its_prompts_pooling_and_further_layers(tmp_path):
    modules = st.sentence_transformer.modules
    layers = [
        st.SentenceTransformer(MINI)[0],
        modules.Pooling(384, "max", include_prompt=False),
        modules.Dense(384, 16),
    ]
    model = st.SentenceTransformer(modules=layers, prompts={"query": "Find this: ", "document": "A rule: "})
    model.save(str(tmp_path / "own"), create_model_card=False)
    rankers = embedded(tmp_path, model="./own")
    assert_same(rankers, np.vstack([model.encode_document(TEXTS), model.encode_query([QUESTION])]))
    model[1].pooling_mode = "cls"
    expected = np.vstack([model.encode_document(TEXTS), model.encode_query([QUESTION])])
    assert_same(embedded(tmp_path, model="./own", pooling="first"), expected)
    shutil.rmtree(tmp_path / "own")
    assert Rankers(rankers.collection, rankers.arms).explain("embedding", TEXTS[0], 0).parts


def test_text_past_the_models_own_limit_is_still_found(tmp_path):
    trial, arm = Trial(tmp_path), {"name": "near", "kind": "embedding", "model": MINI, "cut": "section"}
    trial.write("data/sources/long.md", "The form is signed in blue ink. " * 45 + "A beekeeper may sell honey. " * 9)
    assert "splits 1 chunk" in str(trial.freeze(arm).notices)
    assert trial.ask("apiary")[0].startswith("long:")


def test_the_default_reranker_gives_the_scores_of_sentence_transformers(tmp_path):
    reranking = rankers_of(
        passages(tmp_path, TEXTS),
        BM25,
        {"kind": "rerank"},
        questions=[asked := Question("q", "claim paid in hospital")],
    )
    [before], [after] = (reranking.rank(arm, [asked], 20) for arm in ("bm25", "rerank"))
    expected = st.CrossEncoder(RERANKER).predict([(asked.text, TEXTS[int(unit)]) for unit in before.unit_ids])
    [frozen] = reranking.collection.store.get_json(reranking.arms[1].derived["scores"], "scores")["values"].values()
    assert len(expected) == 3 and frozen["scores"] == pytest.approx(expected, abs=1e-4)
    assert after.unit_ids == [before.unit_ids[at] for at in np.argsort(-expected)]
    with pytest.raises(InputError, match="does not give one score"):
        rankers_of(passages(tmp_path, TEXTS), BM25, {"kind": "rerank", "model": MINI}, questions=[asked])


@pytest.mark.filterwarnings("ignore")
def test_a_cross_encoder_as_a_graph_scores_and_truncates_as_in_pytorch(tmp_path):
    import torch

    peer, names = st.CrossEncoder(RERANKER), ["input_ids", "attention_mask", "token_type_ids"]
    pairs = [(QUESTION, text) for text in [*TEXTS, TEXTS[-1] * 5]]
    expected = peer.predict(pairs)
    peer.tokenizer.save_pretrained(tmp_path / "graph")
    example = dict(peer.tokenizer([list(pair) for pair in pairs[:2]], padding=True, return_tensors="pt"))
    axes = {name: {0: "batch", 1: "tokens"} for name in names}
    path = str(tmp_path / "graph/model.onnx")
    torch.onnx.export(peer.model, (), path, kwargs=example, input_names=names, dynamic_axes=axes, dynamo=False)
    model = OnnxModel(find_model("graph", model_inputs("graph", tmp_path)))
    assert model.scores(pairs) == pytest.approx(expected, abs=1e-3)
    assert [full > 1 for full in model.fullness(pairs)] == [False] * len(TEXTS) + [True]
