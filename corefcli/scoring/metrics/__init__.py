"""From matched mentions to counts, and from counts to scores."""
