"""A plant's analyses of past degradation: a finished root cause analysis outranks a first report of the same fault."""

from workbench.evidence.policies.schema import Policy

PLANT_RECORDS = Policy(
    name="plant-records",
    version=1,
    group_by=["linked_candidate_id", "candidate_id"],
    # A procedure or a reading is not a rival account of a fault, so other classes stay out.
    classes=["analyzes_past_degradation"],
    takes_part=[
        {"doc_type": ["RCA", "ECA", "OE", "LER"]},
        {"doc_type": ["CR"], "finding_status": ["preliminary_assessment", "formal_conclusion"]},
    ],
    tiers=[
        [{"doc_type": ["RCA"], "finding_status": ["formal_conclusion"]}],
        [{"doc_type": ["RCA", "ECA"]}],
        [{"doc_type": ["CR"], "finding_status": ["preliminary_assessment"]}],
        [{"doc_type": ["OE"], "finding_status": ["fleet_experience"]}],
        [{"doc_type": ["OE"]}],
        [],
    ],
    # Authority about something else must not erase a report that is plainly more to the point.
    margin=0.15,
    relevance_fields=["relevance_score", "semantic_overlap", "on_point_score"],
    date_fields=["event_time_start", "event_date", "document_date", "event_start", "created_at", "timestamp_start"],
)
