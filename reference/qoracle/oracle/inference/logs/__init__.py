"""Logs of transitions, read in stretches."""
