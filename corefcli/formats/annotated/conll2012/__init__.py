"""CoNLL-2012: a word on each line, with coreference brackets in the last column."""
