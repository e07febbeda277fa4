"""Logs, programs in other languages and compiled code: the only place that fits numbers."""
