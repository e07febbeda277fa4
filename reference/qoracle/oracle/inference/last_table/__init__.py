"""Judging a run whose table was seen only at the end, by learning it again."""
