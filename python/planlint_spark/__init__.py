"""Collects plans, closures and statistics inside Spark's driver. The `planlint` binary judges them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from planlint_spark.errors import PlanlintError

if TYPE_CHECKING:
    from planlint_spark.testing import assert_plan, production_tables

__all__ = ["PlanlintError", "assert_plan", "production_tables"]


def __getattr__(name: str) -> Any:
    # pytest loads this package for every project, so PySpark is imported only for those who ask.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from planlint_spark import testing

    return getattr(testing, name)
