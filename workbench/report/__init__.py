"""The brief, charts and exports."""
