"""MEIC-DT (Luo et al., arXiv 2512.24711): encoder, mention extractor and bounded incremental clusterer."""
