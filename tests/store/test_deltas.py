import random
import shutil
import zipfile

import pytest

import workbench
from tests.studies import PROTOCOL, edit, tiny_study
from workbench.errors import CheckError
from workbench.store import deltas
from workbench.store.objects import read_checked
from workbench.store.store import PendingStore, Store, object_file


def prose(seed, paragraphs=40):
    chance = random.Random(seed)
    words = ["".join(chance.choices("abcdefghijklmnop", k=6)) for _ in range(300)]
    return "".join(f"{n}. {' '.join(chance.choices(words, k=60)).capitalize()}.\n\n" for n in range(1, paragraphs))


def keep(store, data, earlier=()):
    pending = PendingStore(store)
    pending.put(data, "text")
    assert pending.commit(earlier)
    return pending.bound


def size_of(root):
    return sum(path.stat().st_size for area in ("objects", "records") for path in root.glob(f"{area}/*/*"))


def test_any_number_of_edits_stay_small_and_readable(tmp_path):
    store, text = Store(tmp_path), prose(0).encode()
    versions = {text: keep(store, text)}
    for number in range(3 * deltas.LONGEST_CHAIN):
        earlier, text = versions[text], text[: number * 500] + b"not " + text[number * 500 :]
        versions[text] = keep(store, text, earlier)
    assert size_of(tmp_path) < 1.5 * len(text)
    assert store.digests() == sorted(bound.digest for [bound] in versions.values())
    for data, [bound] in versions.items():
        rebuilt, chain = read_checked(tmp_path, object_file(bound.digest), bound.digest, "text")
        assert rebuilt == data and len(chain) <= deltas.LONGEST_CHAIN + 1


def test_clones_that_made_the_same_edits_in_opposite_orders_merge(tmp_path):
    first = prose(0).encode()
    texts = [first + b"one", first + b"two"]
    for clone, order in (("a", texts), ("b", texts[::-1])):
        store, bound = Store(tmp_path / clone), {}
        earlier = keep(store, first)
        for text in order:
            earlier = bound[text] = keep(store, text, earlier)
    shutil.copytree(tmp_path / "a", tmp_path / "b", dirs_exist_ok=True)
    assert len(list(tmp_path.glob("b/objects/*/*.delta"))) == 4
    assert [store.get(bound[text][0].digest, "text") for text in texts] == texts


@pytest.mark.parametrize("damaged", ["delta", "base"])
def test_damage_names_the_file_and_storing_again_mends_it(tmp_path, damaged):
    store, text = Store(tmp_path), prose(0).encode()
    earlier = keep(store, text)
    [later] = keep(store, text + b"more", earlier)
    path = next(tmp_path.glob("objects/*/*.delta")) if damaged == "delta" else tmp_path / object_file(earlier[0].digest)
    path.write_bytes(path.read_bytes() + b" ")
    with pytest.raises(CheckError, match=rf"{path.name} \(.*text\) has been changed"):
        store.get(later.digest, "text")
    keep(store, text + b"more", earlier)
    assert store.get(later.digest, "text") == text + b"more"


def test_an_edit_adds_about_one_document_and_its_run_is_checked_and_bundled(tmp_path):
    stated = PROTOCOL.replace("corpus.jsonl", "sources").replace('[judgments]\npath = "../data/judgments.csv"\n', "")
    protocol = tiny_study(tmp_path, protocol=stated.replace('labelled_by = "model"', ""))
    (sources := tmp_path / "data/sources").mkdir()
    for number in range(12):
        (sources / f"rules-{number}.txt").write_text(prose(number, 80) + "Savings count as withdrawn capital.")
    workbench.freeze(protocol)
    before = size_of(tmp_path / "store")
    edit(sources / "rules-0.txt", "Savings count as withdrawn capital.", "80. Savings count.\n\n81. So does land.")
    workbench.freeze(protocol, reason="Amended.")
    assert size_of(tmp_path / "store") - before < (sources / "rules-0.txt").stat().st_size

    folder = workbench.run(protocol).folder
    assert workbench.verify(folder).ok
    for without_text in (False, True):
        path = workbench.bundle(folder, tmp_path / "run.zip", without_text=without_text).path
        assert workbench.recompute(path).ok
        with zipfile.ZipFile(path) as archive:
            assert any(b"So does land" in archive.read(name) for name in archive.namelist()) != without_text
            assert not any(name.endswith(".delta") for name in archive.namelist())
    for path in tmp_path.glob("store/objects/*/*.delta"):
        delta = path.read_bytes()
        path.write_bytes(delta[:-1])
        [problem] = workbench.verify(folder).problems
        assert path.name in problem.holds
        path.write_bytes(delta)
