"""Text with its mentions marked inline, as language models are asked to write it."""
