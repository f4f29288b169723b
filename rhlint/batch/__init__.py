"""Many patches: sources -> entries -> workers -> rows -> results."""
