"""Changes a session's settings for a while."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Mapping
from typing import Any


@contextlib.contextmanager
def temporary_settings(spark: Any, settings: Mapping[str, str]) -> Iterator[None]:
    with contextlib.ExitStack() as undo:
        for key, value in settings.items():
            before = spark.conf.get(key, None)
            if before is None:
                undo.callback(spark.conf.unset, key)
            else:
                undo.callback(spark.conf.set, key, before)
            spark.conf.set(key, value)
        yield
