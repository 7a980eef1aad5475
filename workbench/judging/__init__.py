"""Making judgments: pools, blind labels, and closing them as a version of the judgments."""
