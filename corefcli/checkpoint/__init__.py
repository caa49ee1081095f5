"""Model folders and training checkpoints: versioned JSON and safetensors."""
