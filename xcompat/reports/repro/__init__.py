"""Stand-alone scripts that show one failure, and bug reports around them."""
