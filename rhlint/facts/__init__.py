"""What rules ask about. Each fact is worked out on first use."""
