"""Running chapters: what each one used, its kernel, the kept outputs, and the order of work."""
