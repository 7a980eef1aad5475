"""From a ranking to evidence: supersession, closure, rationales, packing and hydration."""
