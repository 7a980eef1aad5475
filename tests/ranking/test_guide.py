"""The guide's own systems and splitters, and copies of the built-in arms made the same way."""

import json
import os
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest
import tomlkit

import workbench
from tests.guide import add_arms, listings, write_systems
from tests.ranking.tiny_models import tiny_model
from tests.studies import edit

OWN, CHUNKING = "own-retriever.md", "chunking.md"
#: Hands back what an arm of another protocol recorded.
COPY = """
import json
from pathlib import Path
RECORDED = json.loads((Path(__file__).parent / "recorded.json").read_text())

def search(question, arm):
    return RECORDED[arm][question]
"""


def every_stage_agrees(run):
    stages = workbench.recompute(run).to_json()["stages"]
    return {(stage["method"], stage["agrees"]) for stage in stages} == {("independently recomputed", True)}


@pytest.fixture
def protocol(tmp_path):
    return workbench.init(tmp_path).protocol


def test_a_search_service_a_reranker_a_rewrite_and_a_fusion(protocol, tmp_path, monkeypatch):
    texts = [" ".join(text.split()) for text in workbench.input_frames(protocol).corpus.text]

    class Service(BaseHTTPRequestHandler):
        def do_GET(self):
            words = set(parse_qs(urlsplit(self.path).query)["q"][0].lower().split())
            hits = [{"snippet": text, "score": len(words & set(text.lower().split()))} for text in texts if text]
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"hits": sorted(hits, key=lambda hit: -hit["score"])[:20]}).encode())

        def log_message(self, *_):
            pass

    write_systems(OWN, tmp_path)
    service, _, stages = listings(OWN, "toml")
    add_arms(protocol, service.replace("search.py", "service.py"), stages)
    with HTTPServer(("127.0.0.1", 0), Service) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("SEARCH_URL", f"http://127.0.0.1:{server.server_port}/search")
        frozen = workbench.freeze(protocol)
        server.shutdown()
    assert not any("could not be found" in notice for notice in frozen.notices)
    run = workbench.run(protocol, notebook=False)
    assert all(run.arms[arm]["nDCG@10"] > 0.1 for arm in ("production", "reranked", "rewritten", "both"))
    assert every_stage_agrees(run)


def test_the_cuts_of_the_guide(protocol, tmp_path):
    write_systems(CHUNKING, tmp_path)
    add_arms(protocol, *listings(CHUNKING, "toml"))
    edit(protocol, '"R@16"]', '"SpanR@4096"]')
    workbench.freeze(protocol)
    run = workbench.run(protocol, notebook=False)
    assert all(run.arms[arm]["SpanR@4096"] > 0.3 for arm in ("long-windows", "sentences", "mine"))
    assert every_stage_agrees(run)


def test_a_copy_of_each_built_in_arm_gets_the_same_measures_units_and_verdict(protocol, tmp_path):
    stated = tomlkit.parse(protocol.read_text()).unwrap()
    stated["measures"] += ["SpanR@2048"]
    stated["arms"] += [
        {"name": "aliases", "kind": "aliases", "builds_on": "baseline"},
        {"name": "semantic", "kind": "semantic-cards", "builds_on": "cards", "version": 1},
        {"name": "sentences", "kind": "cards", "builds_on": "windows", "cut": "sentences"},
        {"name": "near", "kind": "embedding", "builds_on": "semantic", "model": str(tiny_model(tmp_path / "model"))},
        {"name": "fusion", "kind": "fusion", "builds_on": "near", "of": ["semantic", "near"]},
        {"name": "again", "kind": "rerank", "builds_on": "fusion", "call": "../systems/mine.py:score"},
    ]
    write_systems(OWN, tmp_path)
    protocol.write_text(tomlkit.dumps(stated))
    workbench.freeze(protocol)
    own = workbench.run(protocol, notebook=False)

    texts, recorded = dict(workbench.input_frames(protocol).topics[["qid", "query"]].values), {}
    for ranking in own.rankings:
        hits = ranking.unit_ids if ranking.spans is None else [{"spans": spans} for spans in ranking.spans]
        recorded.setdefault(ranking.arm, {})[texts[ranking.question_id]] = hits
    (tmp_path / "recorded.json").write_text(json.dumps(recorded))
    (tmp_path / "copy.py").write_text(COPY)
    stated["arms"] = [
        {key: arm[key] for key in ("name", "builds_on") if key in arm}
        | {"kind": "python", "call": "../copy.py:search", "options": {"arm": arm["name"]}}
        for arm in stated["arms"]
    ]
    protocol.write_text(tomlkit.dumps(stated))
    workbench.freeze(protocol, reason="Copies.")
    copy = workbench.run(protocol, notebook=False)

    assert copy.measures == own.measures
    assert copy.record.results_digest == own.record.results_digest
    verdicts = [[(each.arm, each.verdict) for each in run.record.analysis.decisions] for run in (own, copy)]
    assert verdicts[0] == verdicts[1] and len({verdict for _, verdict in verdicts[0]}) > 1


@pytest.fixture
def with_peers():
    """Runs Python where LangChain, LlamaIndex and Chonkie are installed. This process has none of them."""
    if not (python := os.environ.get("WORKBENCH_PEERS_PYTHON")):
        pytest.skip("`make test-peers` runs this.")

    def run(code, folder):
        done = subprocess.run([python, "-c", f"import workbench\n{code}"], cwd=folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


def test_peers_langchain_and_llamaindex_retrievers_on_dwp(data, tmp_path, with_peers):
    protocol = workbench.init(tmp_path, example="dwp", origin=data / "dwp").protocol
    write_systems(OWN, tmp_path)
    assert all(len(file.read_text().splitlines()) <= 15 for file in tmp_path.glob("systems/with_*.py"))
    stated = tomlkit.parse(protocol.read_text()).unwrap()
    stated["arms"] = [{"name": "stemmed", "kind": "length-aware", "analyzer": "english"}]
    protocol.write_text(tomlkit.dumps(stated))
    add_arms(protocol, listings(OWN, "toml")[1])
    said = with_peers(
        "print(workbench.freeze('dwp').notices); workbench.run('dwp', notebook=False)\n"
        "arms, question = ['langchain', 'llamaindex'], 'Is Pension Credit paid to prisoners?'\n"
        "assert all(workbench.ask('dwp', question, arm=arm).units for arm in arms)\n"
        "assert all(side.placings for side in workbench.explore().ask(question, arms).sides)",
        tmp_path,
    )
    assert "could not be found" not in said
    for file in tmp_path.glob("systems/*.py"):
        file.unlink()
    run = workbench.explore(study=tmp_path).run
    assert all(means["nDCG@10"] > 0.15 for means in run.record.analysis.means.values())
    assert every_stage_agrees(run)


def test_peers_splitters_work_as_they_are(protocol, tmp_path, with_peers):
    write_systems(CHUNKING, tmp_path)
    with (tmp_path / "systems/splitters.py").open("a") as file:
        file.write(
            "from chonkie import TokenChunker\nfrom tokenizers import Tokenizer\n"
            "from langchain_text_splitters import MarkdownHeaderTextSplitter, split_text_on_tokens\n"
            "from langchain_text_splitters import Tokenizer as Counted\n"
            "bert = Tokenizer.from_pretrained('Xenova/all-MiniLM-L6-v2'); bert.truncation = bert.padding = None\n"
            "bert = bert.compile()\n"
            "counted = Counted(10, 60, bert.decode, lambda text: bert.encode(text, add_special_tokens=False).ids)\n"
            "by_tokens = lambda text: split_text_on_tokens(text=text, tokenizer=counted)\n"
            "by_headers = MarkdownHeaderTextSplitter([('#', 'title'), ('##', 'heading')])\n"
            "by_characters = TokenChunker(chunk_size=300, chunk_overlap=30)\n"
        )
    names = ("recursive", "by_words", "by_tokens", "by_headers", "by_characters")
    cut = 'cut = {{ kind = "python", call = "../systems/splitters.py:{0}" }}'
    arm = '[[arms]]\nname = "{0}"\nkind = "length-aware"\n' + cut
    add_arms(protocol, *map(arm.format, names))
    with_peers("workbench.freeze('sample')", tmp_path)
    run = workbench.run(protocol, notebook=False)
    chunks = {name: run.record.costs[name].chunks for name in names}
    assert chunks["recursive"].greatest < 550 and chunks["by_tokens"].count > chunks["by_words"].count > 10
    assert every_stage_agrees(run)
