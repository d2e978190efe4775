"""Lets a job go on without the libraries that are not installed, or that have no use in a dry run."""

from __future__ import annotations

import builtins
import importlib.util
import json
import sys
from types import FrameType
from typing import Any, Callable

from py4j.java_gateway import JavaPackage

from planlint_spark.dry.checks import catches
from planlint_spark.dry.unknown import Unknown
from planlint_spark.errors import note
from planlint_spark.patches import Call, Patches
from planlint_spark.source import is_job_file, is_jobs

# Stand-ins even where they are installed: clients of servers, which are out of reach, and charts.
_REPLACED = """
    awswrangler azure boto3 botocore cassandra clickhouse_driver confluent_kafka cx_Oracle elasticsearch
    gcsfs hdfs httpx hvac kafka kaggle kagglehub minio mlflow mysql neo4j oracledb paramiko psycopg psycopg2
    pymongo pymssql pymysql pyodbc redis redshift_connector requests s3fs sentry_sdk slack_sdk
    smtplib sqlalchemy
    wandb wget databricks.sdk google.api_core google.auth google.cloud google.colab google.oauth2
    snowflake.connector altair bokeh findspark folium IPython ipywidgets matplotlib mpl_toolkits plotly
    pylab seaborn wordcloud"""
# These run no query of their own, so their absence hides none.
_WITHOUT_QUERIES = """
    backoff colorama dateutil
    decouple dotenv faker geopy joblib keras lightgbm loguru nltk numpy pandas PIL psutil
    pytz rich scipy sklearn spacy statsmodels structlog tabulate tenacity tensorflow termcolor textblob
    torch"""
_JVM_WITHOUT_QUERIES = ("net.snowflake.", "com.amazonaws.", "software.amazon.")

KNOWN_MEMBERS: dict[str, dict[str, Any]] = {}  # By replaced package: what its stand-in really has.


def go_on_without_libraries(patches: Patches, on_import: dict[str, Callable[[], None]]) -> None:
    """`on_import` has what to do once a module is imported, for those that take too long to import for it."""
    original = builtins.__import__

    def import_(
        name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        frame = sys._getframe(1)
        try:
            if level == 0 and is_jobs(frame):
                return _import_for_job(
                    frame, name, fromlist, lambda: original(name, globals, locals, fromlist)
                )
            return original(name, globals, locals, fromlist, level)
        finally:
            for module in [module for module in on_import if _is_imported(module)]:
                on_import.pop(module, lambda: None)()

    patches.callback(setattr, builtins, "__import__", original)
    builtins.__import__ = import_
    patches.handle_all([json], "loads", _parse_json)
    patches.callback(delattr, JavaPackage, "__call__")
    JavaPackage.__call__ = _call_absent_class


def _is_imported(name: str) -> bool:
    return name in sys.modules and not getattr(sys.modules[name].__spec__, "_initializing", False)


def _import_for_job(frame: FrameType, name: str, fromlist: Any, really: Callable[[], Any]) -> Any:
    package = name.partition(".")[0]
    shown = name if fromlist else package
    has_stand_in = getattr(sys.modules.get(name), "__planlint__", False)
    if _is_among(name, _REPLACED) and not has_stand_in and not _is_jobs_own(package):
        stand_in = Unknown(shown)
        vars(stand_in).update(KNOWN_MEMBERS.get(package, {}))
        return stand_in
    try:
        return really()
    except ModuleNotFoundError as error:
        is_this_one = f"{name}.".startswith(f"{error.name}.")
        if not is_this_one or _is_jobs_own(package) or catches(frame, "ImportError", "ModuleNotFoundError"):
            raise
    note(f"{name} is not installed, so a stand-in takes its place")
    return Unknown(shown, "" if _is_among(name, _WITHOUT_QUERIES) else "whose module is not installed")


def _is_among(name: str, packages: str) -> bool:
    return any(f"{name}.".startswith(f"{package}.") for package in packages.split())


def _is_jobs_own(package: str) -> bool:
    """A folder with no __init__.py does not count: it may only be named after a server."""
    found = None if package in sys.modules else importlib.util.find_spec(package)
    file = found.origin if found else getattr(sys.modules.get(package), "__file__", None)
    return isinstance(file, str) and is_job_file(file) and package != "pyspark"


def _parse_json(call: Call) -> Any:
    return call.args[0] if call.args and isinstance(call.args[0], Unknown) else call.proceed()


def _call_absent_class(member: Any, *arguments: Any) -> Any:
    """Py4J takes any name that is not on the class path for a package."""
    lack = "" if member._fqn.startswith(_JVM_WITHOUT_QUERIES) else "whose jar is not among --jars"
    return Unknown(member._fqn, lack)(*arguments)
