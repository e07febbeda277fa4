"""Holding backups to the specification. `verify` is the only maker of findings."""
