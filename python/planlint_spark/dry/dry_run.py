"""The Python side of a dry run: the few calls that the JVM's side does not see, or cannot answer."""

from __future__ import annotations

from collections import defaultdict
from pathlib import Path
from typing import Any

from pyspark.sql import Observation, functions
from pyspark.sql.streaming import DataStreamReader, DataStreamWriter

from planlint_spark.dry.checks import is_given_data, pass_checks_of_data
from planlint_spark.dry.libraries import go_on_without_libraries
from planlint_spark.dry.machine import go_on_without_machine
from planlint_spark.dry.rdds import answer_rdds
from planlint_spark.dry.unknown import Unknown
from planlint_spark.errors import note
from planlint_spark.gaps import GAPS
from planlint_spark.observer import observer
from planlint_spark.patches import Call, Patches, spark_classes
from planlint_spark.recording import Recording


def answer_without_data(patches: Patches, result_rows: int) -> None:
    def metrics(call: Call) -> dict[str, int]:
        """Spark would wait for an action that never runs."""
        GAPS.add("branch_not_taken", f"each observed metric ({result_rows})")
        return defaultdict(lambda: result_rows)

    patches.handle([Observation], "get", metrics)
    patches.handle(spark_classes("column", "Column"), "isin", _isin)
    patches.handle(spark_classes("dataframe", "DataFrame"), "toLocalIterator", _iterate)
    patches.handle(spark_classes("dataframe", "DataFrame"), "limit sample coalesce repartition", _resize)
    patches.handle([DataStreamReader], "load", _with_plain_path)
    patches.handle_all([DataStreamWriter], "foreachBatch", _keep_batch_error)
    patches.handle_all([DataStreamWriter], "start", _raise_batch_error)
    answer_rdds(patches, result_rows)


def go_on_without_surroundings(patches: Patches, captures: Recording, scratch: Path) -> None:
    """For a whole job: it lacks not only its data, but also the machine that it was written for."""

    def stand_in_for_models() -> None:
        from planlint_spark.dry.models import fit_without_data

        fit_without_data(patches, captures.plan)

    def stand_in_for_charts() -> None:
        from pandas import DataFrame, Series, plotting

        patches.handle_all([plotting.PlotAccessor], "__call__", lambda call: Unknown("a chart"))
        patches.handle_all([DataFrame, Series], "hist boxplot", lambda call: Unknown("a chart"))
        patches.handle_all([plotting], "scatter_matrix parallel_coordinates", lambda call: Unknown("a chart"))

    pass_checks_of_data(patches)
    go_on_without_machine(patches, scratch)
    go_on_without_libraries(patches, {"pyspark.ml": stand_in_for_models, "pandas": stand_in_for_charts})


def _iterate(call: Call) -> Any:
    return iter(call.receiver.collect())


def _keep_batch_error(call: Call) -> Any:
    """The JVM calls the function within start(), and would pass on only that Python had some error."""
    writer, function = call.receiver, call.first_argument()

    def on_batch(*arguments: Any) -> None:
        try:
            function(*arguments)
        except Exception as error:
            writer._planlint_error = error
            raise

    return call.original(writer, on_batch)


def _raise_batch_error(call: Call) -> Any:
    try:
        return call.proceed()
    except Exception:
        if not hasattr(call.receiver, "_planlint_error"):
            raise
    raise vars(call.receiver).pop("_planlint_error")


def _resize(call: Call) -> Any:
    """A number of rows or partitions that was worked out from a placeholder says nothing of production's."""
    if len(call.args) < 2 or not isinstance(call.args[1], (int, float)) or not is_given_data(call.name):
        return call.proceed()
    note(f"the number for {call.name}() comes from data that is not there, and is left out")
    has_columns = call.name == "repartition" and len(call.args) > 2
    return call.original(call.receiver, *call.args[2:]) if has_columns else call.receiver


def _with_plain_path(call: Call) -> Any:
    """PySpark takes no subclass of str there."""
    return call.original(
        *(f"{value}" if isinstance(value, Unknown) else value for value in call.args), **call.kwargs
    )


def _isin(call: Call) -> Any:
    """Spark would fold an empty list of collected values, and drop the joins around it."""
    if not observer().saw_isin(call):
        return call.proceed()
    note("the values for isin() come from data that is not there; another filter stands in")
    return functions.hash(call.receiver) > 0
