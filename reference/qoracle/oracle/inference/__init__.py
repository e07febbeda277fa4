"""Judging what cannot be recorded, from the values that a table takes. Only this fits numbers."""
