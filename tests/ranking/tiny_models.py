"""ONNX models whose outputs can be worked out by hand: each known word has an axis of its own."""

import json

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

WORDS = ["[UNK]", "[CLS]", "[SEP]", "abroad", "hospital", "capital", "driver", "asking", "telling", "heating"]


def axes(**weights):
    """The frozen vector with these weights on the axes of these words; `other` is that of every unknown word."""
    vector = np.array([weights.get("other" if word == "[UNK]" else word.strip("[]"), 0) for word in WORDS], float)
    return np.rint(2048 * vector / np.linalg.norm(vector)).tolist()


def tiny_model(folder, *, sentence=False, reranker=False, external=None, files=()):
    """`sentence` adds a second output, the greatest of each axis. A `reranker` counts the word "abroad" in the text."""
    nodes = [helper.make_node("Gather", ["table", "input_ids"], ["last_hidden_state"])]
    tensors, outputs = {"table": np.eye(len(WORDS), dtype=np.float32)}, ["last_hidden_state"]
    if sentence:
        nodes.append(helper.make_node("ReduceMax", outputs, ["sentence_embedding"], axes=[1], keepdims=0))
        outputs = [*outputs, "sentence_embedding"]
    if reranker:
        tensors["table"], outputs = tensors["table"][:, [WORDS.index("abroad")]], ["logits"]
        nodes.append(helper.make_node("Cast", ["token_type_ids"], ["of_text"], to=TensorProto.FLOAT))
        nodes.append(helper.make_node("Einsum", ["of_text", "last_hidden_state"], outputs, equation="bt,btd->bd"))
    graph = helper.make_graph(
        nodes,
        "tiny",
        [
            helper.make_tensor_value_info(name, TensorProto.INT64, ["b", "t"])
            for name in ("input_ids", "token_type_ids")
        ],
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
        [numpy_helper.from_array(value, name) for name, value in tensors.items()],
    )
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
    (folder / "onnx").mkdir(parents=True, exist_ok=True)
    onnx.save(
        model, folder / "onnx/model.onnx", save_as_external_data=bool(external), location=external, size_threshold=0
    )
    for name, value in {"tokenizer.json": _TOKENIZER, **dict(files)}.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(json.dumps(value))
    return folder


_TOKENIZER = {
    "version": "1.0",
    "added_tokens": [],
    "normalizer": {"type": "Lowercase"},
    "pre_tokenizer": {"type": "Whitespace"},
    "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
    "model": {"type": "WordLevel", "vocab": {word: at for at, word in enumerate(WORDS)}, "unk_token": "[UNK]"},
}
