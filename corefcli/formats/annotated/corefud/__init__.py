"""CorefUD: CoNLL-U with coreference brackets in the MISC column."""
