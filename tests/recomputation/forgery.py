"""A careful forger, who changes a result and then rewrites every digest to match."""

import json

from workbench.runs.sealing import tag_files
from workbench.store.digests import digest_file
from workbench.store.runs import RunFiles, results_digest
from workbench.store.seals import sealed_id


def forge(run, file, change):
    """Calls `change` on the parsed lines of one payload file, and returns the folder of the resealed run."""
    data = run.folder / "data"

    def rewrite(name, change):
        lines = [json.loads(line) for line in (data / name).read_text().splitlines()]
        change(lines)
        (data / name).write_text("".join(json.dumps(line) + "\n" for line in lines))

    rewrite(file, change)
    if file.endswith(".jsonl"):
        raw = RunFiles(run.folder, run.study, checked=False)
        packages = [line["digest"] for line in raw.lines("packages.jsonl")]
        digest = results_digest(raw.record.protocol.measures, raw.rankings, packages, raw.measures)
        rewrite("run.json", lambda lines: lines[0].update(results_digest=digest))
    seal = run.seal.model_copy(update={"files": {name: digest_file(run.folder / name) for name in run.seal.files}})
    for name, content in tag_files(seal, seal.to_bytes()).items():
        (run.folder / name).write_bytes(content)
    return run.folder.rename(run.folder.with_name(sealed_id(run.store.append(seal), seal)))
