"""Time and memory of prediction and training, stage by stage."""
