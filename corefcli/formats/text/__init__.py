"""Plain text: one document to a file, which is read and never written."""
