"""Runs beside the subject, and records each write to a table with what it was computed from.

It needs the standard library alone, runs on Python 3.9 and imports relatively, so that it works in
an interpreter that does not have qoracle.
"""
