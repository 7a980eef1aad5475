"""The stages of an analysis, by version. A frozen protocol's versions choose the code."""

from typing import Any

from workbench.evaluation.comparison import paired_differences
from workbench.evaluation.decision import Decider, FirstDecider
from workbench.evaluation.scoring import Scorer
from workbench.pipeline.registry import Registry

REGISTRY: Registry[Any] = Registry(
    "stage",
    {
        "measures": {1: Scorer},
        "statistics": {1: paired_differences},
        "decision": {1: FirstDecider, 2: Decider},
    },
)
#: The versions that a new protocol is frozen with.
STAGES = REGISTRY.newest()
