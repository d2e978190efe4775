"""Tables as the command line names them."""

from __future__ import annotations

import re
from typing import Any

from planlint_spark.sql_text import name_parts


def is_path(name: str) -> bool:
    return "/" in name


def without_credentials(path: str) -> str:
    """Drops `user:password@` and a signed URL's query."""
    return re.sub(r"(?<=://)[^/\s:]*:\S*@|\?[^\s\]]*=[^\s\]]*", "", path)


def last_name(name: str) -> str:
    return without_credentials(name).rstrip("/").rpartition("/")[2] if is_path(name) else name_parts(name)[-1]


def open_table(spark: Any, name: str, file_format: str) -> Any:
    if not is_path(name):
        return spark.table(name)
    options = {"header": "true", "inferSchema": "true"} if file_format == "csv" else {}
    return spark.read.load(name, format=file_format, **options)
