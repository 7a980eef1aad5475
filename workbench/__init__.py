"""Evidence Workbench: frozen, sealed and recomputable retrieval experiments over bodies of rules.

    >>> import workbench
    >>> workbench.freeze("protocols/sample.toml").version
    1
    >>> run = workbench.run("protocols/sample.toml", notebook=False)
    >>> workbench.verify(run).ok
    True

Each function's example starts in the folder of a sample study that has been run once, such as `demo` makes. It assumes
`import workbench`, `from workbench import widgets` and `from pathlib import Path`, and that `endpoint` is an `Endpoint`
for your model.

The names below are the public API. Each is imported when first used, so importing this package is quick.
"""

from importlib import import_module
from typing import Any

_PUBLIC = {
    "cards.generate": ("generate_cards",),
    "corpus.link_report": ("links",),
    "corpus.structure": ("units",),
    "errors": ("WorkbenchError", "InputError", "CheckError"),
    "judging.auditing": ("audit_pool",),
    "judging.estimating": ("estimate_pool",),
    "judging.carrying": ("carry",),
    "judging.assessing": ("Assessor",),
    "evidence.external_hits": ("supersede",),
    "lineage.checking": ("check as check_manifests",),
    "lineage.history": ("diff as diff_manifest",),
    "lineage.views": ("view as view_manifest",),
    "models.endpoint": ("Endpoint",),
    "protocol.card_review": ("open_card_review",),
    "protocol.freeze": ("freeze",),
    "protocol.replacement": ("close as close_manifest", "replace as replace_manifest"),
    "questions.generate": ("generate_questions",),
    "questions.review": ("review_questions",),
    "debates.comments": ("comment", "comments", "confirm_label"),
    "report.compare": ("compare",),
    "study.demo": ("demo",),
    "debates.emitter": ("scan_candidates", "check_consensus", "emit_debate", "run_once"),
    "study.exporting": ("export",),
    "debates.model_seat": ("model_speaks",),
    "debates.overview": ("debate_status",),
    "recomputation.recompute": ("recompute",),
    "debates.speaking": ("speak", "close as close_debate"),
    "debates.standing": ("open_run",),
    "study.status": ("status",),
    "debates.transcript": ("show_debate",),
    "study.ask": ("ask",),
    "study.changes": ("changes",),
    "study.browsing": ("open_corpus",),
    "runs.bundle": ("bundle",),
    "study.drafting": ("draft_protocol",),
    "runs.execute": ("run",),
    "runs.unsealed": ("compute",),
    "study.exploration": ("explore",),
    "study.frames": ("input_frames", "ranking_frame", "write_external_run"),
    "study.manifest_tables": ("export_manifest",),
    "study.gate": ("gate",),
    "study.lab": ("lab",),
    "judging.missed": ("search_corpus", "add_to_pool", "record_no_answer"),
    "judging.labelling": ("export_pool", "import_pool"),
    "runs.parameters": ("check_parameters",),
    "judging.pools": ("make_pool", "open_pool", "pool_status", "close_pool"),
    "study.reporting": ("make_report",),
    "study.read": ("read",),
    "runs.reanalyse": ("reanalyse",),
    "study.scaffold": ("init",),
    "study.supersessions": ("supersessions",),
    "runs.sweep": ("sweep",),
    "runs.verify": ("verify",),
    "trials.execute": ("trial",),
    "judging.first_pass": ("model_judges",),
    "trials.grading": ("grade_claim",),
    "trials.rationales": ("model_rationales",),
    "trials.report": ("show_trial",),
}
_HOMES = {name.split()[-1]: (module, name.split()[0]) for module, names in _PUBLIC.items() for name in names}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'workbench' has no attribute {name!r}")
    module, own_name = _HOMES[name]
    return getattr(import_module(f"workbench.{module}"), own_name)


def __dir__() -> list[str]:
    return __all__
