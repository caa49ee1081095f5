"""The English grammar that replacing a pronoun takes."""
