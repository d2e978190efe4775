"""Reads a notebook into cells whose lines know their place in the file."""

from __future__ import annotations

import bisect
import json
import json.decoder
import json.scanner
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from planlint_spark.errors import BadInput
from planlint_spark.source import Site, read_text

_HEADER = re.compile(r"\s*(#|--) (Databricks|Fabric) notebook source")
_LANGUAGES = {"#": "python", "--": "sql"}


class Cell(NamedTuple):
    language: str  # The notebook's, which a magic may override.
    lines: list[str]
    numbers: list[int]

    @property
    def text(self) -> str:
        return "\n".join(self.lines)

    def without_first_word(self, language: str) -> Cell:
        first = re.sub(r"^\s*\S+ *", "", self.lines[0])
        return Cell(language, [first, *self.lines[1:]], self.numbers)


def is_notebook(file: str) -> bool:
    return file.lower().endswith(".ipynb") or _HEADER.match(read_text(file)) is not None


def read_cells(file: str) -> list[Cell]:
    text = read_text(file)
    cells = _jupyter_cells(file, text) if file.lower().endswith(".ipynb") else _source_cells(text)
    return [cell for cell in map(_trimmed, cells) if cell.lines]


def _trimmed(cell: Cell) -> Cell:
    first = next((index for index, line in enumerate(cell.lines) if line.strip()), len(cell.lines))
    return Cell(cell.language, cell.lines[first:], cell.numbers[first:])


def _source_cells(text: str) -> Iterator[Cell]:
    """What is not in the notebook's language stands in comments that begin with MAGIC."""
    header = _HEADER.match(text)
    comment = header[1] if header else "--" if re.search("^-- COMMAND -", text, re.MULTILINE) else "#"
    border = re.compile(rf"{comment} (COMMAND -+|(CELL|MARKDOWN|METADATA|PARAMETERS CELL) \*+)\s*$")
    cell = Cell(_LANGUAGES[comment], [], [])
    for number, line in enumerate(text.split("\n"), 1):
        if border.match(line):
            yield cell
            cell = Cell(cell.language, [], [])
        elif not (_HEADER.match(line) or line.startswith(f"{comment} DBTITLE ")):
            cell.lines.append(re.sub(rf"^{comment}\sMAGIC[ \xa0]?", "", line))
            cell.numbers.append(number)
    yield cell


class _Placed(str):
    offset = 0


def _placed_string(text: str, offset: int, strict: bool) -> tuple[str, int]:
    value, end = json.decoder.scanstring(text, offset, strict)  # type: ignore[attr-defined]
    placed = _Placed(value)
    placed.offset = offset
    return placed, end


def _jupyter_cells(file: str, text: str) -> list[Cell]:
    decoder: Any = json.JSONDecoder()
    decoder.parse_string = _placed_string
    decoder.scan_once = json.scanner.py_make_scanner(decoder)  # type: ignore[attr-defined]
    breaks = [found.start() for found in re.finditer("\n", text)]
    try:
        notebook = decoder.decode(text)
        language = _language(notebook.get("metadata", {}))
        sources = [cell["source"] for cell in notebook["cells"] if cell["cell_type"] == "code"]
        return [
            _cell(language, [source] if isinstance(source, str) else source, breaks) for source in sources
        ]
    except json.JSONDecodeError as error:
        raise BadInput(Site(file, error.lineno), f"the notebook is not valid JSON: {error.msg}") from None
    except (KeyError, TypeError, AttributeError, RecursionError):
        raise BadInput(Site(file, 1), "expected a notebook in Jupyter's format 4, with `cells`") from None


def _language(metadata: dict[str, Any]) -> str:
    for section, key in (
        ("application/vnd.databricks.v1+notebook", "language"),
        ("language_info", "name"),
        ("kernelspec", "language"),
    ):
        if name := (metadata.get(section) or {}).get(key):
            return "python" if "py" in name.lower() else str(name).lower()
    return "python"


def _cell(language: str, source: list[Any], breaks: list[int]) -> Cell:
    """As a rule each string of the source is one line, on a line of its own."""
    cell = Cell(language, [""], [0])
    for string in source:
        number = bisect.bisect(breaks, string.offset) + 1
        first, *rest = re.split(r"\r?\n", string)
        cell.numbers[-1] = cell.numbers[-1] if cell.lines[-1] else number
        cell.lines[-1] += first
        cell.lines.extend(rest)
        cell.numbers.extend([number] * len(rest))
    return cell
