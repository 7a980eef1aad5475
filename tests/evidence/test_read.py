from workbench.study.ask import ask


def test_the_command_reads_a_unit_that_a_package_names(cli, sample_run):
    study, name = sample_run.study.root, sample_run.record.protocol.name
    unit = ask(name, "Hearth Allowance in hospital", study=study).units[0]
    read = cli("read", name, unit["unit_id"], "--study", study, "--json").json
    assert (read["part"], read["parts"], read["span"]) == (1, len(unit["spans"]), unit["spans"][0])
    assert read["text"] == unit["text"].encode()[: read["span"]["end"] - read["span"]["start"]].decode()
