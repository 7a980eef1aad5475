"""Official guidance: the current text of a paragraph stands over an older copy or an amendment of it."""

from workbench.evidence.policies.schema import Policy

GUIDANCE = Policy(
    name="guidance",
    version=1,
    group_by=["paragraph"],
    # A memo annotates a rule. It reaches the reader as that rule's dependency, and replaces nothing.
    exempt=[{"doc_type": ["memo"]}],
    tiers=[[], [{"doc_type": ["amendment", "archive", "archived", "superseded", "withdrawn"]}]],
    # There is no margin: an old copy that matches the question better is still old.
    date_fields=["effective", "published", "captured"],
    # When one copy was captured says nothing about when another took effect.
    dates_by_role=True,
)
