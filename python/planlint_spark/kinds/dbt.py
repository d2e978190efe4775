"""A dbt project: dbt compiles each model against the dry run, which then builds it as dbt would."""

from __future__ import annotations

import ast
import contextlib
import csv
import importlib.util
import io
import itertools
import json
import operator
import os
import re
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from unittest import mock

from planlint_spark.dry.checks import compiled
from planlint_spark.dry.values import computed_from
from planlint_spark.errors import BadInput
from planlint_spark.kinds.runtime import Runtime
from planlint_spark.patches import Call
from planlint_spark.source import Site, code_lines, read_text, run_at
from planlint_spark.sql_text import on_lines, quoted

# dbt-databricks builds on dbt-spark, whose `session` method takes this process's Spark for its warehouse.
_PROFILES = {
    "planlint": {
        "target": "prod",
        "outputs": {"prod": {"type": "spark", "method": "session", "host": "-", "schema": "default"}},
    }
}
# dbt-databricks' own words for a database, in a project's settings and in `target`.
_ALIASES = {"catalog": "database", "target_catalog": "target_database"}
_CATALOG = {"catalog": "spark_catalog", "database": "spark_catalog"}
_SNAPSHOT_COLUMNS = (
    "uuid() dbt_scd_id",
    "now() dbt_updated_at",
    "now() dbt_valid_from",
    "if(rand() < 0.5, now(), null) dbt_valid_to",
)
_SEED_TYPES = {
    "bigint": r"-?\d+",
    "double": r"-?\d*\.?\d+",
    "date": r"\d{4}-\d\d-\d\d",
    "boolean": "true|false",
}


def run_project(runtime: Runtime, folder: Path) -> None:
    """An incremental model is compiled twice: for its first run, and for each later one."""
    site = Site(str(folder.absolute() / "dbt_project.yml"), 1)
    run_at(site, lambda: runtime.require_dry_run("a dbt project"))
    if not (importlib.util.find_spec("dbt") and importlib.util.find_spec("dbt.adapters.spark")):
        raise BadInput(site, "a dbt project needs dbt-spark or dbt-databricks in the Python that has PySpark")
    project = _Project(runtime, site)
    project.compile("--exclude", "resource_type:test", "resource_type:analysis")
    if project.has_incremental_models:
        project.compile("--select", "config.materialized:incremental", "--exclude", "resource_type:test")


class _Project:
    def __init__(self, runtime: Runtime, site: Site) -> None:
        self._runtime, self._site = runtime, site
        self._built: set[str] = set()
        self._compiling = ""
        self._manifest: Any = None
        self.has_incremental_models = False
        self._work = Path(runtime.patches.enter_context(tempfile.TemporaryDirectory()))
        (self._work / "profiles.yml").write_text(json.dumps(_PROFILES))
        self._stand_in_for_warehouse()

    def compile(self, *selection: str) -> None:
        from dbt.cli.main import dbtRunner

        params = {key: _typed(value) for key, value in self._runtime.job.params.items()}
        options = """compile --quiet --no-populate-cache --no-send-anonymous-usage-stats --no-partial-parse
            --no-write-json --no-use-colors --no-version-check --log-level-file=none
            --profile=planlint --target=prod"""
        folders = [f"--{name}={self._work}" for name in ("profiles-dir", "target-path", "log-path")]
        project = [f"--project-dir={Path(self._site.file).parent}", f"--vars={json.dumps(params)}"]
        result = dbtRunner(self._manifest).invoke([*options.split(), *folders, *project, *selection])
        if result.exception:
            raise BadInput(self._site, "dbt says: " + " ".join(str(result.exception).split()))

    def _stand_in_for_warehouse(self) -> None:
        import dbt.mp_context

        patches = self._runtime.patches
        # The locks of processes are files outside the scratch folder. dbt has only threads.
        locks = SimpleNamespace(Lock=threading.Lock, RLock=threading.RLock)
        patches.enter_context(mock.patch.object(dbt.mp_context, "_MP_CONTEXT", locks))
        patches.enter_context(mock.patch.dict(os.environ, DBT_SINGLE_THREADED="1"))
        patches.callback(os.chdir, os.getcwd())

        from dbt.adapters.spark import SparkAdapter, SparkCredentials, SparkRelation
        from dbt.config.profile import Profile
        from dbt.task.compile import CompileRunner

        patches.enter_context(mock.patch.object(SparkCredentials, "_ALIASES", _ALIASES))
        patches.handle_all([Profile], "to_target_dict", lambda call: {**call.proceed(), **_CATALOG})
        patches.handle_all([SparkRelation], "__post_init__", lambda call: None)  # It refuses a catalog.
        patches.handle_all([SparkAdapter], "get_relation", self._relation)
        patches.handle_all([SparkAdapter], "get_columns_in_relation", self._columns)
        patches.handle_all([CompileRunner], "compile", self._compile_node)
        self._root = os.getcwd()

    def _relation(self, call: Call) -> Any:
        """What is_incremental() asks."""
        arguments = call.arguments()
        schema, identifier = arguments["schema"], arguments["identifier"]
        name = quoted(schema, identifier)
        if name not in self._built and (
            name == self._compiling or not self._runtime.spark.catalog.tableExists(name)
        ):
            return None
        return call.receiver.Relation.create(schema=schema, identifier=identifier, type="table")

    def _columns(self, call: Call) -> list[Any]:
        columns = self._runtime.spark.table(str(call.first_argument())).dtypes
        return [call.receiver.Column(name, kind) for name, kind in columns]

    def _compile_node(self, call: Call) -> Any:
        """dbt calls it for each node in the order of their dependencies."""
        runner, self._manifest = call.args
        node = runner.node
        package = runner.config.load_dependencies()[node.package_name]
        file = os.path.normpath(Path(self._site.file).parent / package.project_root / node.original_file_path)
        source = read_text(file)
        code_lines[file] = source.splitlines(keepends=True)
        self._compiling = quoted(node.schema, node.alias)

        def build() -> None:
            if node.resource_type == "seed":
                if source.strip():
                    self._load_seed(node, source)
                return
            node.extra_ctes_injected = False
            call.proceed()
            if node.resource_type == "operation":
                self._runtime.run_sql(on_lines(node.compiled_code, [1] * len(node.compiled_code)), file)
            elif not node.is_ephemeral:
                self._run_hooks(runner, node.config.pre_hook, file)
                self._build(node, file, source)
                self._run_hooks(runner, node.config.post_hook, file)

        with _within(self._root):
            self._runtime.attempt(Site(file, 1), build)
        self._built.add(self._compiling)
        return node

    def _run_hooks(self, runner: Any, hooks: list[Any], file: str) -> None:
        from dbt.clients.jinja import get_rendered
        from dbt.context.providers import generate_runtime_model_context

        for hook in hooks:
            context = generate_runtime_model_context(runner.node, runner.config, self._manifest)
            sql = get_rendered(hook.sql, context, runner.node)
            self._runtime.run_sql(on_lines(sql, [1] * len(sql)), file)

    def _build(self, node: Any, file: str, source: str) -> None:
        spark, config, name = self._runtime.spark, node.config, self._compiling
        if node.language == "python":
            model: dict[str, Any] = {"spark": spark}
            exec(compiled(ast.parse(node.compiled_code), file), model)
            rows = model["model"](model["dbtObj"](spark.table), spark)
        else:
            rows = spark.sql(_on_source_lines(node.compiled_code, source))
        if node.resource_type == "snapshot":
            rows = rows.selectExpr("*", *_SNAPSHOT_COLUMNS)
        self.has_incremental_models |= config.materialized == "incremental"
        view = quoted(f"{node.schema}__{node.alias}__dbt_tmp")
        rows.createOrReplaceTempView(view)
        if config.materialized == "view":
            spark.sql(f"CREATE OR REPLACE VIEW {name} AS SELECT * FROM {view}")
            self._runtime.captures.plan(rows, "SELECT")
        elif name not in self._built:
            rows.write.saveAsTable(
                name, mode="overwrite", partitionBy=_listed(config.get("partition_by")) or None
            )
        elif condition := _merge_condition(config):
            spark.sql(
                f"MERGE INTO {name} DBT_INTERNAL_DEST USING {view} DBT_INTERNAL_SOURCE ON {condition}"
                " WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *"
            )
        else:
            self._runtime.captures.plan(rows, "INSERT")

    def _load_seed(self, node: Any, source: str) -> None:
        """As many rows as the file has, with dbt's types or the configured ones."""
        header, *rows = filter(
            None, csv.reader(io.StringIO(source), delimiter=node.config.get("delimiter", ","))
        )
        columns = []
        for index, name in enumerate(header):
            values = [row[index].lower() for row in rows if index < len(row) and row[index]]
            fitting = (
                kind for kind, form in _SEED_TYPES.items() if all(re.fullmatch(form, v) for v in values)
            )
            kind = node.config.column_types.get(name) or next(fitting, "string")
            columns.append(computed_from(["id"], kind).alias(name))
        spark = self._runtime.spark
        spark.range(len(rows)).select(*columns).write.saveAsTable(self._compiling, mode="overwrite")


@contextlib.contextmanager
def _within(folder: str) -> Iterator[None]:
    """dbt moves to the project's folder, and findings name files from the working one."""
    before = os.getcwd()
    os.chdir(folder)
    try:
        yield
    finally:
        os.chdir(before)


def _merge_condition(config: Any) -> str:
    """Empty where rows are only added. Merging is the default on Databricks, where a key is given."""
    keys = _listed(config.get("unique_key"))
    if not keys or config.get("incremental_strategy") not in (None, "merge", "delete+insert"):
        return ""
    predicates = _listed(config.get("incremental_predicates") or config.get("predicates"))
    matches = [f"DBT_INTERNAL_SOURCE.{key} = DBT_INTERNAL_DEST.{key}" for key in keys]
    return " AND ".join([*predicates, *matches]).replace("\n", " ")


def _listed(value: Any) -> list[str]:
    return [value] if isinstance(value, str) else list(value or [])


def _typed(value: str) -> Any:
    """As dbt reads --vars."""
    import yaml

    try:
        return json.loads(json.dumps(yaml.safe_load(value)))
    except (yaml.YAMLError, TypeError):
        return value


def _on_source_lines(sql: str, source: str) -> str:
    """Moves each compiled line to the model's line that it came from: of the ways that keep their order,
    the one in which the lines share most words."""
    ours, theirs = ([set(re.findall(r"\w+", line)) for line in text.split("\n")] for text in (sql, source))
    totals = [[0.0] * len(theirs)]  # The best for the lines so far, if the last goes to each place.
    for words in ours:
        earlier = itertools.accumulate(totals[-1], max)
        shared = (len(words & other) / (len(words | other) or 1) for other in theirs)
        totals.append([*map(operator.add, earlier, shared)])
    numbers = [len(theirs)]
    for row in reversed(totals[1:]):
        numbers.append(row.index(max(row[: numbers[-1]])) + 1)
    return on_lines(sql, numbers[:0:-1]).rstrip().rstrip(";")
