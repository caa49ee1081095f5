"""The layers that learn: encoder, mention extractor and clusterer."""
