"""From one annotated document to gradients."""
