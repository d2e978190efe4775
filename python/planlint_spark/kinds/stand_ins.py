"""The modules that a platform has and a dry run lacks."""

from __future__ import annotations

import importlib.util
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType, SimpleNamespace
from typing import Any

from pyspark.sql import DataFrameWriter, SparkSession
from pyspark.sql.conf import RuntimeConfig
from pyspark.sql.streaming import DataStreamWriter

from planlint_spark.dry.libraries import KNOWN_MEMBERS
from planlint_spark.dry.unknown import Unknown, not_covered
from planlint_spark.kinds import delta
from planlint_spark.kinds.glue import modules as glue
from planlint_spark.kinds.notebook.kernel import Kernel
from planlint_spark.kinds.pipeline import api as pipeline
from planlint_spark.kinds.runtime import Runtime
from planlint_spark.patches import Call, Patches, spark_classes


def provide(runtime: Runtime, kernel: Kernel) -> None:
    """A live run keeps the platform's own."""
    if not runtime.job.is_dry:
        return
    dbutils, tables = kernel.dbutils, pipeline.functions(runtime.pipeline)
    utilities = {"mssparkutils": dbutils, **vars(dbutils)}  # Synapse and Fabric have much the same.
    has_delta = getattr(importlib.util.find_spec("delta"), "origin", None)  # A folder of data has none.
    modules = {
        **glue.MODULES,
        **({} if has_delta else delta.MODULES),
        "dlt": tables,
        "pyspark.pipelines": tables,
        "pyspark.dbutils": {"DBUtils": lambda spark=None: dbutils},
        "databricks.connect": {"DatabricksSession": SimpleNamespace(builder=_Builder())},
        "databricks.sdk.runtime": {"dbutils": dbutils, "display": kernel.display},
        "notebookutils": utilities,
    }
    for name, members in modules.items():
        _install(runtime.patches, name, members)
    _put(runtime.patches, KNOWN_MEMBERS, "IPython", {"get_ipython": kernel.shell})
    sdk = vars(sys.modules["databricks.sdk.runtime"])
    sdk["__getattr__"] = lambda name: kernel.given[name]() if name in kernel.given else not_covered(name)
    _add_methods_of_databricks(runtime.patches, kernel)


def _add_methods_of_databricks(patches: Patches, kernel: Kernel) -> None:
    added: list[tuple[Any, str, Any]] = [
        (
            spark_classes("dataframe", "DataFrame")[0],
            "display",
            lambda rows, *args, **kwargs: kernel.display(rows),
        ),
        (DataStreamWriter, "table", lambda writer, name: writer.toTable(name)),
        (DataStreamWriter, "clusterBy", lambda writer, *columns: writer),
        (DataFrameWriter, "clusterBy", lambda writer, *columns: writer),
    ]
    for owner, name, method in added:
        if not hasattr(owner, name):
            patches.callback(delattr, owner, name)
            setattr(owner, name, method)
    patches.handle_all([RuntimeConfig], "get", _setting)


def _setting(call: Call) -> Any:
    """Databricks sets some by itself, such as the cluster's tags."""
    key = call.first_argument()
    if len(call.args) + len(call.kwargs) == 2 and key.startswith(("spark.databricks.", "pipelines.")):
        return call.original(call.receiver, key, None) or Unknown(key)
    return call.proceed()


class _Builder(SparkSession.Builder):  # type: ignore[misc]
    """Databricks Connect's, which has more ways to name a cluster."""

    def remote(self, *args: Any, **kwargs: Any) -> Any:
        return self

    serverless = profile = sdkConfig = clusterId = host = token = remote


def _install(patches: Patches, name: str, members: dict[str, Any]) -> None:
    module = ModuleType(name)
    vars(module).update(members, __path__=[], __spec__=ModuleSpec(name, None), __planlint__=bool(members))
    vars(module)["__getattr__"] = lambda member: not_covered(f"{name}.{member}")
    package, _, own_name = name.rpartition(".")
    if package and package not in sys.modules:
        _install(patches, package, {})
    _put(patches, sys.modules, name, module)
    if package:
        _put(patches, vars(sys.modules[package]), own_name, module)


def _put(patches: Patches, entries: dict[str, Any], key: str, value: Any) -> None:
    if key in entries:
        patches.callback(entries.__setitem__, key, entries[key])
    else:
        patches.callback(entries.pop, key, None)
    entries[key] = value
