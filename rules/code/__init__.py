"""Rules over changed code. They load only when code changed, so they may import LibCST."""
