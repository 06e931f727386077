"""`xcompat check`: runs a user's own functions on each target, and explains their failures."""
