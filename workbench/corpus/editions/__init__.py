"""Several dated texts of one document in a corpus."""
