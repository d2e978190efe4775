"""Stands for a model that is loaded from a file."""

from __future__ import annotations

import functools


class Model:
    def __init__(self) -> None:
        self.weights = bytes(range(256)) * 2000

    def score(self, key: int | None) -> int | None:
        return None if key is None else self.weights[key % len(self.weights)]


@functools.cache
def load() -> Model:
    return Model()
