"""Right answers, computed without the routine being judged."""
