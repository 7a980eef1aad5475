import shutil
from unittest.mock import patch

import numpy as np
import pytest

from tests.conftest import needs
from tests.ranking.benches import manuals, passages, ranked, rankers_of
from workbench.errors import CheckError, InputError
from workbench.ranking.arms import arm_inputs
from workbench.ranking.encoder import Encoder, hub_encoder
from workbench.ranking.kinds import embedding
from workbench.ranking.passages import spelt_out, unit_passages, windows
from workbench.store.questions import Question

QUESTIONS = [Question("1", "too much cash saved"), Question("2", "moving overseas"), Question("3", "what is it?")]


@pytest.fixture(scope="module")
def model():
    try:
        return hub_encoder("Xenova/all-MiniLM-L6-v2", "mean")
    except InputError as error:
        needs(False, str(error))


@pytest.fixture(autouse=True)
def hub(model):
    """Asks the hub once for the whole module."""
    with patch.object(embedding, "hub_encoder", return_value=model) as asked:
        yield asked


def embedded(collection, **options):
    return rankers_of(collection, {"kind": "embedding"}, questions=QUESTIONS, **options)


def test_it_finds_rules_that_share_no_word_and_a_run_needs_no_model(tmp_path):
    rankers = embedded(manuals(tmp_path))
    with patch.object(Encoder, "__call__", side_effect=AssertionError("the model was run")):
        cash, overseas, nothing = rankers.rank("embedding", QUESTIONS, 100)
        explanation = rankers.explain("embedding", QUESTIONS[0], rankers.collection.snapshot.positions["fuel:1003"])
        [matches] = rankers.matches("embedding", QUESTIONS[:1], [cash], 2)
    assert cash.unit_ids[0] == "fuel:1003"
    assert set(overseas.unit_ids[:2]) == {"fuel:1002", "bus:2001"}
    assert nothing.unit_ids == []
    assert explanation.parts == [("meaning", "semantic card", cash.scores[0])]
    assert matches.similarity == cash.scores[:2]


def test_scores_are_exact_products_of_the_frozen_integers(tmp_path):
    rankers = embedded(passages(tmp_path, ["Capital counts.", "", "Savings count."]))
    store, derived = rankers.collection.store, rankers.arms[0].derived
    units, asked = (
        np.frombuffer(store.get(derived[name], name), "<i2").reshape(-1, 384).astype(np.int64)
        for name in ("passage_vectors", "question_vectors")
    )
    expected = dict(zip(["0", "2"], units @ asked[0] / 2048**2, strict=True))
    assert ranked(rankers, "embedding", QUESTIONS[0].text) == expected


def test_an_unchanged_text_is_never_embedded_twice(tmp_path):
    seen = []

    def recording(function, batches):
        seen.extend(text for batch in batches for text in batch)
        return map(function, batches)

    embedded(passages(tmp_path, ["Capital counts.", "Capital counts."]), map_function=recording)
    embedded(passages(tmp_path, ["Income counts.", "Capital counts."]), map_function=recording)
    assert seen == ["Capital counts", "too much cash saved", "moving overseas", "Income counts"]


def test_the_end_of_a_long_unit_is_found(tmp_path):
    long = "The form is signed in blue ink by the clerk. " * 89 + "A claimant may emigrate to another country. " * 15
    rankers = embedded(passages(tmp_path, ["The office moves its desks.", long]))
    assert next(iter(ranked(rankers, "embedding", "moving overseas"))) == "1"


def test_a_new_question_needs_the_same_model(tmp_path, model, hub):
    rankers = embedded(passages(tmp_path, ["Capital counts."]))
    hub.return_value = Encoder(model.name, b"other", model.tokenizer, "mean")
    with pytest.raises(CheckError, match="no longer the model"):
        ranked(rankers, "embedding", "wealth")


def test_a_model_from_a_folder_is_frozen_whole_and_without_its_path(tmp_path, model, hub):
    folder = tmp_path / "mini"
    folder.mkdir()
    (folder / "model.onnx").write_bytes(model.weights)
    (folder / "tokenizer.json").write_bytes(model.tokenizer)
    rankers = rankers_of(passages(tmp_path, ["Capital counts."]), {"kind": "embedding", "model": str(folder)})
    shutil.rmtree(folder)
    assert rankers.arms[0].settings["model"] == "mini"
    assert list(ranked(rankers, "embedding", "wealth")) == ["0"]
    hub.assert_not_called()


def test_both_files_of_a_model_from_a_folder_are_watched_for_drift(tmp_path):
    files = [tmp_path / "model.onnx", tmp_path / "tokenizer.json"]
    for file in files:
        file.touch()
    assert arm_inputs([{"name": "near", "kind": "embedding", "model": "."}], tmp_path) == {"near": {"path": files}}


def test_a_folder_without_a_model_is_refused(tmp_path):
    collection = passages(tmp_path, ["Capital counts."])
    with pytest.raises(InputError, match=r"needs tokenizer\.json"):
        rankers_of(collection, {"kind": "embedding", "model": "./absent"})
    for name in ("model.onnx", "tokenizer.json"):
        (tmp_path / name).write_text("{}")
    with pytest.raises(InputError, match="not an ONNX sentence model"):
        rankers_of(collection, {"kind": "embedding", "model": "."})


def test_only_rules_are_embedded_each_under_its_scope_and_heading(tmp_path):
    collection = manuals(tmp_path)
    found = list(unit_passages(collection, 800))
    assert {collection.snapshot.unit(passage.position).role for passage in found} == {"rule"}
    assert "Winter Fuel Grant. Stays in hospital. 1004 Payment stops after four weeks" in [each.text for each in found]
    assert spelt_out("Is IS or SDA paid?", collection.vocabulary) == "Is IS (Income Support) or SDA paid?"


@pytest.mark.parametrize(("text", "joint"), [("one two three " * 30 + "end", " "), ("年金" * 200, "")])
def test_windows_cover_the_text_in_any_script(text, joint):
    pieces = windows(text, 100)
    assert joint.join(pieces) == text
    assert all(60 < len(piece) <= 110 for piece in pieces)
