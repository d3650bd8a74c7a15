"""Our own files: whole or not at all, and without pickle."""
