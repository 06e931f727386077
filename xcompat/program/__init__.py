"""Programs as data, and their two-way translation to Python source."""
