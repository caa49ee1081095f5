"""Opening, spooling and replacing files. Nothing here knows of coreference."""
