"""e2e-coref's jsonlines: a JSON object on each line for each document."""
