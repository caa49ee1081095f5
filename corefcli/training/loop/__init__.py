"""Steps, dev scores and checkpoints."""
