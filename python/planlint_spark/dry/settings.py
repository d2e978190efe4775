"""Which of a job's Spark settings a dry run takes over."""

from __future__ import annotations

import re

from planlint_spark.capture.capture import SETTINGS

# Each of these would let Spark reach a real catalog or file, or load code that might.
_REACHES_OUT = re.compile(
    r"spark\.sql\.(catalog|defaultCatalog|extensions|hive\.|warehouse|runSQLOnFiles|queryExecutionListeners"
    r"|streaming\.(checkpointLocation|streamingQueryListeners)"
    r"|optimizer\.excludedRules|cache\.serializer)"
)

# Stand-ins have no partitions. Pruning them would leave a size of 0, and Spark would broadcast them.
FORCED = {
    "spark.sql.runSQLOnFiles": "false",
    "spark.sql.optimizer.excludedRules": "org.apache.spark.sql.execution.datasources.PruneFileSourcePartitions",
}


def is_kept(key: str) -> bool:
    return key in SETTINGS or (key.startswith("spark.sql.") and not _REACHES_OUT.match(key))
