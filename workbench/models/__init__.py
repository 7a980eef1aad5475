"""The one client for language models, and the record of every call. Nothing else in the workbench needs a model."""
