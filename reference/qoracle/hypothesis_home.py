"""Keeping Hypothesis's files out of the user's folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory

from hypothesis import configuration


@contextmanager
def scratch_home() -> Iterator[None]:
    """Hypothesis keeps caches in the working directory even when it has no database."""
    with TemporaryDirectory(prefix="qoracle-") as scratch:
        configuration.set_hypothesis_home_dir(scratch)
        try:
            yield
        finally:
            # Back to its default, or to HYPOTHESIS_STORAGE_DIRECTORY.
            configuration.set_hypothesis_home_dir(None)
