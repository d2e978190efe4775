"""SQL in a dry run. Queries and views go to Spark with stand-ins for their tables; nothing else does."""

from __future__ import annotations

import re
from typing import Any, Callable

from pyspark.sql.sql_formatter import SQLStringFormatter

from planlint_spark.dry.notices import Notices
from planlint_spark.dry.settings import is_kept
from planlint_spark.dry.stand_ins import StandIns
from planlint_spark.patches import OWN_USE
from planlint_spark.sql_text import Statement, Token, name_parts, replace_spans

Run = Callable[[str], Any]

_NOT_RUN = """INSERT MERGE UPDATE DELETE DROP TRUNCATE ALTER ANALYZE REFRESH MSCK REPAIR LOAD COMMENT
              GRANT REVOKE OPTIMIZE VACUUM RESTORE CALL ADD UNCACHE CLEAR EXPLAIN RESET"""
_FILE_FORMATS = {"parquet", "orc", "csv", "json", "text", "avro", "xml", "delta", "binaryfile"}
_RELATION = re.compile(r"'UnresolvedRelation \[(.*?)\], \[")
_WRITE = re.compile(r"^[ :+-]*'?(InsertInto|MergeIntoTable|UpdateTable|DeleteFromTable)", re.MULTILINE)


class Statements:
    def __init__(self, tables: StandIns, notices: Notices) -> None:
        self._tables = tables
        self._notices = notices

    @staticmethod
    def fill_in(spark: Any, sql: str, fields: dict[str, Any]) -> str:
        """Resolves `{frame}` and `${variable}`, either of which may stand for a table."""
        text = SQLStringFormatter(spark).format(sql, **fields) if fields else sql
        return str(spark._jvm.org.apache.spark.sql.internal.VariableSubstitution().substitute(text))

    def table(self, spark: Any, name: str) -> str:
        """What to read in place of a table or view. Refuses one that is unknown."""
        parts = name_parts(name)
        if self.is_temporary(spark, name) or self._tables.is_stand_in(name):
            return name
        if len(parts) == 2 and parts[0].lower() in _FILE_FORMATS and "/" in parts[1]:
            name = parts[1]
        found = self._tables.find(spark, name)
        return found.sql if found else self._notices.refuse_unknown(name)

    @staticmethod
    def is_temporary(spark: Any, name: str) -> bool:
        parts = spark._jvm.PythonUtils.toSeq(name_parts(name))
        return bool(spark._jsparkSession.sessionState().catalog().isTempView(parts))

    def redirect(self, spark: Any, sql: str) -> str:
        """Spark's parser says which names are tables, and has the last word on whether this is a write."""
        tree = spark._jsparkSession.sessionState().sqlParser().parsePlan(sql).treeString()
        if _WRITE.search(tree):
            self._notices.refuse("this statement writes in a way that --stats cannot redirect")
        relations = set(_RELATION.findall(tree))
        statement = Statement(sql)
        common = statement.common_tables()
        spans = []
        for token in statement.table_positions():
            name = ", ".join(name_parts(token.text))
            if name in relations and token.start < common.get(name.lower(), len(sql)):
                spans.append((token.start, token.end, self.table(spark, token.text)))
        return replace_spans(sql, spans)

    def execute(self, spark: Any, statement: Statement, run: Run) -> Any:
        verb, target = statement.verb, statement.target()
        kind = statement.find(
            "TABLE", "VIEW", "FUNCTION", "DATABASE", "SCHEMA", "NAMESPACE", "CATALOG", "TABLES"
        )
        about = kind.word if kind else ""
        result = None
        if (
            statement.is_query
            or verb == "DECLARE"
            or (verb == "SHOW" and not statement.find("FROM", "IN", "CREATE"))
        ):
            result = run(statement.sql)
        elif verb in ("DESCRIBE", "DESC", "SHOW"):
            result = self._describe(spark, statement, run)
        elif verb in ("CREATE", "REPLACE") and about in ("TABLE", "VIEW") and target:
            self._create(spark, statement, target, run)
        elif (verb == "CREATE" and about == "FUNCTION" and statement.find("RETURN", "TEMP", "TEMPORARY")) or (
            verb == "ADD" and statement.find("JAR")
        ):
            result = run(statement.sql)
        elif verb == "CACHE" and target:
            self._cache(spark, statement, target, run)
        elif verb == "DROP" and about == "VIEW" and target and self.is_temporary(spark, target.text):
            result = run(statement.sql)
        elif verb == "USE":
            if about != "CATALOG":
                self._tables.database = statement.tokens[-1].text
        elif verb == "SET":
            setting = statement.sql[statement.tokens[0].end :].partition("=")[0].strip().strip("`")
            if about != "CATALOG" and is_kept(setting):
                result = run(statement.sql)
        elif verb != "CREATE" and verb not in _NOT_RUN.split():
            self._notices.refuse(f"--stats cannot tell what {verb} would read or write")
        with OWN_USE.raised():
            return spark.range(0).select() if result is None else result

    def _describe(self, spark: Any, statement: Statement, run: Run) -> Any:
        name = statement.tokens[-1]
        if statement.verb == "SHOW" and not statement.find("COLUMNS"):
            self._notices.note("this SHOW lists nothing, since --stats does not ask the real catalog")
            return None
        return run(replace_spans(statement.sql, [(name.start, name.end, self.table(spark, name.text))]))

    def _create(self, spark: Any, statement: Statement, target: Token, run: Run) -> None:
        is_temporary = statement.find("TEMP", "TEMPORARY") is not None
        location = re.search(
            r"""\b(?:LOCATION|path['"]?\s*=?)\s*['"]([^'"]+)""", statement.sql, re.IGNORECASE
        )
        if query := statement.written_query():
            self._tables.declare(target.text, run(query).schema)
        elif statement.find("VIEW") and statement.find("AS"):
            name = target.text if is_temporary else self._tables.reserve(spark, target.text).sql
            run(replace_spans(statement.sql, [(target.start, target.end, name)]))
        elif location and (
            found := self._tables.find(spark, location[1], _declared_columns(statement, target))
        ):
            name = target.text if is_temporary else self._tables.reserve(spark, target.text).sql
            run(f"CREATE OR REPLACE {'TEMPORARY' if is_temporary else ''} VIEW {name} AS TABLE {found.sql}")
        elif columns := _declared_columns(statement, target):
            self._tables.declare(target.text, columns)
        elif (like := statement.find("LIKE", "CLONE")) and (model := statement.following(like)):
            self._tables.declare(target.text, run(f"TABLE {model.text}").schema)

    def _cache(self, spark: Any, statement: Statement, target: Token, run: Run) -> None:
        query = statement.written_query()
        frame = run(query or f"TABLE {target.text}").cache()  # Unlike CACHE TABLE, this computes nothing.
        if query:
            frame.createOrReplaceTempView(target.text)


def _declared_columns(statement: Statement, target: Token) -> str | None:
    """The list of columns after a new table's name, with typed partition columns."""
    lists = []
    partitioned = statement.find("PARTITIONED")
    for before in (target, partitioned and statement.following(partitioned)):
        opening = before and statement.following(before)
        if opening and opening.text == "(" and (closing := statement.find(")", after=opening.end)):
            lists.append(statement.sql[opening.end : closing.start])
    typed = [columns for columns in lists if re.match(r"\s*(\w+|`[^`]*`)\s+\w", columns)]
    return ", ".join(typed) or None
