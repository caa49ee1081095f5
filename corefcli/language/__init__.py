"""What all outputs need to know of words: pronouns, names, and how an entity is described."""
