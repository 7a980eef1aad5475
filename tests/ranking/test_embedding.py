"""The embedding kind with a model on this machine."""

import pickle
import shutil
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.ranking.benches import manuals, passages, rankers_of
from tests.ranking.studies import BM25, Trial
from tests.ranking.tiny_models import WORDS, axes, tiny_model
from workbench.errors import CheckError, InputError
from workbench.ranking.arms import resolve_arms
from workbench.ranking.neural.files import ModelFiles, find_model, model_inputs, unpacked
from workbench.ranking.neural.model import Encoder, Role
from workbench.ranking.neural.onnx_model import OnnxModel
from workbench.ranking.neural.torch_model import BATCH_TOKENS, PADDING_TOKENS, batches
from workbench.ranking.passages import Passage, spelt_out, unit_passages, windows, within_limit
from workbench.ranking.rankers import Rankers
from workbench.store.questions import Question

QUESTIONS = [Question("1", "too much cash saved"), Question("2", "moving overseas"), Question("3", "what is it?")]
NEAR = {"name": "near", "kind": "embedding", "model": "../tiny"}


def typed(rankers, text):
    return rankers.rank("embedding", [Question("", text)], 100)[0].unit_ids


def frozen_vectors(
    rankers,
    name="passage_vectors",
):
    data = rankers.collection.store.get(rankers.arms[0].derived[name], name)
    return np.frombuffer(data, "<i2").reshape(-1, len(WORDS)).tolist()


def tiny_arm(folder, texts, question="capital", map_function=map, **settings):
    arm = {"kind": "embedding", "model": "./tiny", **settings}
    return rankers_of(passages(folder, texts), arm, questions=[Question("q", question)], map_function=map_function)


@pytest.mark.parametrize("version", [1, 2])
def test_it_finds_rules_that_share_no_word_and_a_run_needs_no_model(tmp_path, embedding_model, version):
    rankers = rankers_of(manuals(tmp_path), {"kind": "embedding", "version": version}, questions=QUESTIONS)
    with patch.object(Encoder, "vectors", side_effect=AssertionError("the model was run")):
        cash, overseas, nothing = rankers.rank("embedding", QUESTIONS, 100)
        explanation = rankers.explain("embedding", QUESTIONS[0], rankers.collection.snapshot.positions["fuel:1003"])
        [matches] = rankers.matches("embedding", QUESTIONS[:1], [cash], 2)
    assert cash.unit_ids[0] == "fuel:1003"
    assert set(overseas.unit_ids[:2]) == {"fuel:1002", "bus:2001"}
    assert nothing.unit_ids == []
    assert explanation.parts == [("meaning", "semantic card", cash.scores[0])]
    assert [row[-1] for row in matches.matched] == [round(100 * score) for score in cash.scores[:2]]
    reopened = Rankers(rankers.collection, rankers.arms)
    other = patch.object(ModelFiles, "digests", dict.fromkeys(["onnx/model.onnx", "tokenizer.json"], "other"))
    with other, pytest.raises(CheckError, match="no longer the model"):
        typed(reopened, "wealth")
    assert typed(Rankers(rankers.collection, rankers.arms), "wealth")[0] == "fuel:1003"


def test_scores_are_exact_products_of_the_frozen_integers(tmp_path):
    tiny_model(tmp_path / "tiny")
    [ranking] = tiny_arm(tmp_path, ["capital capital", "", "abroad"]).rank("embedding", [Question("q", "capital")], 9)
    asked = np.array(axes(CLS=1, SEP=1, capital=1))
    expected = [asked @ axes(CLS=1, SEP=1, **words) / 2048**2 for words in ({"capital": 2}, {"abroad": 1})]
    assert (ranking.unit_ids, ranking.scores) == (["0", "2"], expected)


def pooling(**stated):
    return {"files": {"1_Pooling/config.json": stated}}


MEAN, GREATEST = axes(CLS=1, SEP=1, capital=2), axes(CLS=1, SEP=1, capital=1)


@pytest.mark.parametrize(
    ("model", "settings", "expected"),
    [
        ({}, {}, MEAN),
        (pooling(pooling_mode_cls_token=True, pooling_mode_mean_tokens=False), {}, axes(CLS=1)),
        (pooling(pooling_mode="lasttoken"), {}, axes(SEP=1)),
        (pooling(pooling_mode_max_tokens=True), {}, GREATEST),
        (pooling(pooling_mode="cls"), {"pooling": "mean"}, MEAN),
        (pooling(pooling_mode="cls"), {"version": 1}, MEAN),
        ({"sentence": True}, {}, GREATEST),
        ({"sentence": True}, {"pooling": "first"}, axes(CLS=1)),
        ({"sentence": True}, {"version": 1}, MEAN),
        ({"external": "any name.bin"}, {}, MEAN),
    ],
)
def test_the_vector_is_the_one_that_the_models_files_describe(tmp_path, model, settings, expected):
    tiny_model(tmp_path / "tiny", **model)
    assert frozen_vectors(tiny_arm(tmp_path, ["capital capital"], **settings)) == [expected]


def test_prompts_come_from_the_model_unless_they_are_stated(tmp_path):
    prompts = {"prompts": {"query": "asking ", "document": "", "passage": "telling "}}
    tiny_model(tmp_path / "tiny", files={"config_sentence_transformers.json": prompts})
    rankers = tiny_arm(tmp_path, ["abroad"])
    assert frozen_vectors(rankers) == [axes(CLS=1, SEP=1, telling=1, abroad=1)]
    assert frozen_vectors(rankers, "question_vectors") == [axes(CLS=1, SEP=1, asking=1, capital=1)]
    assert rankers.arms[0].settings["question_prefix"] == "asking "
    assert frozen_vectors(tiny_arm(tmp_path, ["abroad"], passage_prefix="")) == [axes(CLS=1, SEP=1, abroad=1)]


@pytest.mark.parametrize(
    "files",
    [
        {"sentence_bert_config.json": {"max_seq_length": 12}, "tokenizer_config.json": {"model_max_length": 512}},
        {"tokenizer_config.json": {"model_max_length": 12}, "config.json": {"max_position_embeddings": 512}},
        {"tokenizer_config.json": {"model_max_length": 1e30}, "config.json": {"max_position_embeddings": 14}},
    ],
)
def test_text_past_the_models_limit_is_split_and_reported(tmp_path, files):
    trial = Trial(tmp_path)
    tiny_model(tmp_path / "tiny", files=files)
    trial.write("data/sources/bus.md", "word " * 50 + "driver driver driver\n")
    notices = "\n".join(trial.freeze(NEAR).notices)
    assert "chunks that the model would have cut short" in notices
    assert "only the beginning of 1 question past the model's limit of tokens (first: q1)" in notices
    assert trial.ask("driver")[0].startswith("bus:")


@given(st.text("ab 年", min_size=1, max_size=300).filter(str.strip), st.text("c ", max_size=40), st.integers(4, 60))
def test_splitting_loses_no_character_and_every_piece_fits(text, lead, limit):
    pieces = list(within_limit([Passage(0, 1, text, lead)], lambda texts: [len(each) / limit for each in texts]))
    read = "".join(piece.lead + piece.text for piece in pieces)
    assert read.replace(" ", "").replace("c", "") == text.replace(" ", "")
    assert read.count("c") >= lead.count("c")
    assert all(len(piece.lead + piece.text) <= limit for piece in pieces)
    assert [piece.window for piece in pieces] == list(range(1, len(pieces) + 1))


def test_one_models_prefixes_are_not_inherited_by_another():
    parent = NEAR | {"question_prefix": "query: ", "pooling": "first", "window": 400}
    children = [{"window": 200}, {"model": "other/model"}, {"vectors": "../data/vectors.csv"}]
    stated = [{"name": str(at), "kind": "embedding", "builds_on": "near"} | own for at, own in enumerate(children)]
    assert [arm.settings for arm in resolve_arms([parent, *stated], str)[1:]] == [
        {"model": "../tiny", "question_prefix": "query: ", "pooling": "first", "window": 200},
        {"model": "other/model", "window": 400},
        {"vectors": "vectors.csv"},
    ]


def test_an_unchanged_text_is_never_embedded_twice(tmp_path):
    seen = []

    def recording(function, batches):
        seen.extend(text for batch in batches for text in batch)
        return map(function, batches)

    tiny_model(tmp_path / "tiny")
    tiny_arm(tmp_path, ["Capital counts.", "Capital counts."], map_function=recording)
    tiny_arm(tmp_path, ["Income counts.", "Capital counts."], map_function=recording)
    assert seen == ["Capital counts.", "Income counts."]


@pytest.mark.parametrize(("version", "external"), [(1, None), (2, "model.onnx_data")])
def test_a_model_from_a_folder_is_frozen_whole_and_without_its_path(tmp_path, version, external):
    trial, folder = Trial(tmp_path), tiny_model(tmp_path / "tiny", external=external)
    frozen = trial.freeze(NEAR | {"version": version})
    assert frozen.protocol.arms[0].settings["model"] == "tiny"
    shutil.rmtree(folder)
    trial.protocol = frozen.digest
    trial.run()
    assert trial.ask("driver driver driver")[0] == "bus:2002"


def test_a_model_travels_to_a_worker_with_its_files(tmp_path):
    folder = tiny_model(tmp_path / "tiny", external="weights", **pooling(pooling_mode="cls"))
    sent = pickle.dumps(OnnxModel(find_model("tiny", model_inputs("tiny", tmp_path))))
    shutil.rmtree(folder)
    assert pickle.loads(sent).vectors(Role(False, ""), ["capital"]).tolist() == [axes(CLS=1)]
    with pytest.raises(CheckError, match="outside its folder"):
        unpacked("tiny", {"../beside": b""})


def test_an_edit_of_the_models_configuration_is_drift_and_threads_are_not(tmp_path, monkeypatch):
    trial = Trial(tmp_path)
    tiny_model(tmp_path / "tiny", **pooling(pooling_mode="mean"))
    trial.freeze(NEAR)
    shutil.rmtree(tmp_path / "store/cache/vectors")
    monkeypatch.setenv("WORKBENCH_THREADS", "3")
    assert not trial.freeze(refresh=True).created
    tiny_model(tmp_path / "tiny", **pooling(pooling_mode="cls"))
    assert trial.freeze().changes == ["config.json (arms.near.model) has changed"]
    monkeypatch.setenv("WORKBENCH_THREADS", "all")
    with pytest.raises(InputError, match="WORKBENCH_THREADS"):
        trial.ask("something new")


def test_an_arm_frozen_at_version_1_has_not_drifted_by_files_that_only_version_2_reads(tmp_path):
    trial = Trial(tmp_path)
    tiny_model(tmp_path / "tiny", **pooling(pooling_mode="cls"))
    with patch("workbench.ranking.stated.KINDS.versions", return_value=[1]):
        assert trial.freeze(NEAR | {"pooling": "mean", "window": 400}).protocol.arms[0].version == 1
    assert not trial.freeze().created
    assert trial.freeze(refresh=True).protocol.arms[0].version == 2


def test_with_a_cut_the_chunk_is_embedded_after_its_context(tmp_path):
    tiny_model(tmp_path / "tiny")
    arm = {"kind": "embedding", "model": "./tiny", "cut": "sentences", "context": ["title"]}
    # "Help with heating" and "1003 Capital above the limit ends entitlement ."
    assert axes(CLS=1, SEP=1, heating=1, capital=1, other=9) in frozen_vectors(rankers_of(manuals(tmp_path), arm))


def test_every_way_of_searching_recomputes(tmp_path):
    trial = Trial(tmp_path)
    tiny_model(tmp_path / "tiny")
    trial.write("data/rewrites.csv", "question_id,text\nq3,driver driver driver\n")
    further = {
        "windows": {"cut": {"kind": "window", "bytes": 40}, "context": ["headings"]},
        "units": {"cut": "sentences", "deliver": "unit"},
        "filtered": {"where": {"document_id": "bus"}, "context": ["title"]},
        "rewritten": {"rewrite": {"path": "../data/rewrites.csv"}},
    }
    trial.freeze(NEAR, *({"name": k, "kind": "embedding", "builds_on": "near"} | v for k, v in further.items()))
    rankings = trial.run()
    assert rankings["windows", "q1"].spans and not rankings["units", "q1"].spans
    assert set(rankings["filtered", "q1"].unit_ids) == {"bus:2001", "bus:2002"}
    assert rankings["rewritten", "q3"].unit_ids[0] == "bus:2002" != rankings["near", "q3"].unit_ids[0]
    assert trial.ask("driver driver driver", arm="units")[0] == "bus:2002"


@pytest.mark.parametrize(
    ("model", "spoil", "message"),
    [
        ({}, "tokenizer.json", "needs tokenizer.json"),
        ({"external": "data"}, "onnx/data", "keeps its weights in onnx/data"),
        ({"files": {"tokenizer.json": {}}}, None, "cannot be run"),
        ({"files": {"1_Pooling/config.json": ["mean"]}}, None, "not a model's configuration"),
        ({"files": {"modules.json": [{"type": "sentence_transformers.models.Dense"}]}}, None, "does more than pool"),
    ],
)
def test_a_model_that_cannot_give_its_own_vectors_is_refused(tmp_path, model, spoil, message):
    folder = tiny_model(tmp_path / "tiny", **model)
    if spoil:
        (folder / spoil).unlink()
    with pytest.raises(InputError, match=message):
        tiny_arm(tmp_path, ["capital"])


def test_a_model_without_a_graph_names_the_extra(tmp_path):
    for name in ("config.json", "model.safetensors"):
        Trial(tmp_path).write(f"tiny/{name}", "{}")
    absent = patch("workbench.ranking.neural.files.find_spec", return_value=None)
    with absent, pytest.raises(InputError, match=r"\[sentence-transformers\]"):
        tiny_arm(tmp_path, ["capital"])


@given(st.lists(st.integers(1, 512)))
def test_batches_hold_each_text_once_with_little_padding(lengths):
    found = list(batches(lengths))
    assert sorted(at for batch in found for at in batch) == list(range(len(lengths)))
    for own in ([lengths[at] for at in batch] for batch in found):
        assert max(own) * len(own) <= min(BATCH_TOKENS, sum(own) + PADDING_TOKENS)


def test_a_cross_encoder_reranks_and_reports_the_pairs_that_it_truncated(tmp_path):
    trial, rerank = Trial(tmp_path), {"name": "again", "kind": "rerank", "model": "../tiny"}
    folder = tiny_model(tmp_path / "tiny", reranker=True, files={"tokenizer_config.json": {"model_max_length": 40}})
    trial.write(
        "data/sources/more.md", "3001 Hospital or abroad, abroad.\n\n3002 Hospital " + "x " * 60 + "abroad " * 9
    )
    frozen = trial.freeze(BM25, rerank)
    assert any("read only the beginning of 3 of " in notice for notice in frozen.notices)
    rankings = trial.run()
    assert rankings["again", "q3"].unit_ids[0] == "more:3001" != rankings["bm25", "q3"].unit_ids[0]
    shutil.rmtree(folder)
    trial.protocol = frozen.digest
    assert trial.ask("payment in hospital", arm="again")[0] == "more:3001"


def test_a_reranker_is_a_cross_encoder_by_default_and_never_an_embedding_model(tmp_path):
    trial, rerank = Trial(tmp_path), {"name": "again", "kind": "rerank"}
    assert resolve_arms([BM25, rerank], str)[1].settings["model"] == "cross-encoder/ms-marco-MiniLM-L6-v2"
    tiny_model(tmp_path / "tiny")
    with pytest.raises(InputError, match="does not give one score"):
        trial.freeze(BM25, rerank | {"model": "../tiny"})
    with pytest.raises(InputError, match='either "model", or "call"'):
        trial.freeze(BM25, rerank | {"model": "../tiny", "call": "../score.py:score"})


def test_only_rules_are_embedded_each_under_its_scope_and_heading(tmp_path):
    collection = manuals(tmp_path)
    found = list(unit_passages(collection, 800, []))
    assert {collection.snapshot.unit(passage.position).role for passage in found} == {"rule"}
    texts = [each.lead + each.text for each in found]
    assert "Winter Fuel Grant. Stays in hospital. 1004 Payment stops after four weeks." in texts
    assert spelt_out("Is IS or SDA paid?", collection.vocabulary) == "Is IS (Income Support) or SDA paid?"


@pytest.mark.parametrize(("text", "joint"), [("one two three " * 30 + "end", " "), ("年金" * 200, "")])
def test_windows_cover_the_text_in_any_script(text, joint):
    pieces = windows(text, 100)
    assert joint.join(pieces) == text
    assert all(60 < len(piece) <= 110 for piece in pieces)
