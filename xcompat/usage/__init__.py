"""What a downstream package calls, and which failures touch it."""
