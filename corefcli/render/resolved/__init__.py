"""Text with names in the place of its pronouns."""
