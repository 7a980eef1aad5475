import workbench
from tests.models.scripted import ScriptedServer
from tests.studies import edit
from workbench.protocol.opened import OpenProtocol

LINES = {"1.10": "Says that savings count as capital.", "007": "Savings above 6,000 reduce the award.", "9": "Savings."}


def test_a_valid_line_is_delivered_as_a_model_s_and_a_rejected_one_leaves_the_built_line(run, cli):
    root, reply = run.study.root, {"rationales": [{"unit_id": key, "rationale": line} for key, line in LINES.items()]}
    with ScriptedServer(lambda data: reply) as server:
        options = f"--endpoint {server.url} --model m --arm bm25 --question 01 -o data/why.csv --json"
        result = cli("model", "rationales", *options.split(), cwd=root).json
    assert (result["accepted"], [row["unit_id"] for row in result["rejected"]]) == (1, ["007", "9"])

    edit(root / "protocols/tiny.toml", "[questions]", '[evidence]\nrationales = "../data/why.csv"\n[questions]')
    workbench.freeze(root / "protocols/tiny.toml", reason="Rationales")
    again = workbench.run(root / "protocols/tiny.toml", notebook=False)
    [record] = [each for each in again.packages if (each.arm, each.question_id) == ("bm25", "01")]
    units = OpenProtocol(again.store, again.record.protocol_digest).retriever.packer.hydrate(record).units
    assert {unit["unit_id"]: (unit["rationale"] in LINES.values(), unit["rationale_by"]) for unit in units} == {
        "1.10": (True, "model"),
        "007": (False, ""),
    }
    assert again.rankings == run.rankings
