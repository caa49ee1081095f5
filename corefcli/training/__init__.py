"""Training: the data, the loop and what it stores."""
