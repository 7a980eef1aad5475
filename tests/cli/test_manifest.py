from tests.lineage.studies import FIRST, Stage

KEYS = ("lineage_id", "version", "digest", "entry_count")


def test_each_manifest_command_names_the_version_that_it_is_about(cli, tmp_path):
    stage = Stage(tmp_path)

    def manifest(*arguments):
        shown = cli("manifest", *arguments, "--study", tmp_path, "--json").json
        return [shown[key] for key in KEYS]

    lineage, *first = manifest("close", stage.file(FIRST), "--cohort", "stage", "--regime", "rules-1")
    options = ["--supersedes", first[1], "--reason", "late-entry", "--by", "ada"]
    second = manifest("replace", lineage, stage.file(FIRST | {"c4": "advanced"}), *options)
    assert (first[::2], second[1::2]) == ([1, 3], [2, 4])
    assert manifest("view", lineage, "--corrected-as-of", "now") == manifest("diff", lineage) == second
    assert manifest("check", lineage) == second


def test_check_exits_with_1_on_a_fork(cli, tmp_path):
    stage = Stage(tmp_path / "stage")
    stage.fork()
    assert "--supersedes" in cli("manifest", "check", "--study", stage.root, status=1).stdout


def test_an_argument_that_is_not_utf_8_is_refused(cli, tmp_path):
    arguments = ["manifest", "close", Stage(tmp_path).file(FIRST), "--cohort", "caf\udce9", "--regime", "r"]
    assert "is not UTF-8 text" in cli(*arguments, "--study", tmp_path, status=2).stderr
