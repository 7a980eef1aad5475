"""The sample study's files: a fictional manual with questions and model-labelled judgments."""
