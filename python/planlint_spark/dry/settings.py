"""Which of a job's Spark settings a dry run takes over."""

from __future__ import annotations

import re

from planlint_spark.capture.capture import SETTINGS

# With these Spark could reach a cluster, a real catalog or a file, or load code that might. Settings under
# any other name are the planner's or the job's own.
_REACHES_OUT = re.compile(
    r"""spark\.sql\.(catalog|defaultCatalog|extensions|hive\.|warehouse|runSQLOnFiles|optimizer\.excludedRules
                    |.*Listeners|streaming\.checkpointLocation|cache\.serializer|artifact)
      | spark\.(master|remote|api|connect|submit|yarn|kubernetes|driver|executor|executorEnv|task|ui
               |dynamicAllocation|hadoop|hive|jars\.\w+|files|archives|plugins|extraListeners|serializer|kryo
               |shuffle|scheduler|storage|eventLog|metrics|local|checkpoint|pyspark|python|kerberos
               |security|authenticate|ssl)\b""",
    re.VERBOSE,
)

# Stand-ins have no partitions. Pruning would leave a size of 0, and Spark would broadcast them.
FORCED = {
    "spark.sql.runSQLOnFiles": "false",
    "spark.sql.optimizer.excludedRules": "org.apache.spark.sql.execution.datasources."
    "PruneFileSourcePartitions",
}


def is_kept(key: str) -> bool:
    return key in (*SETTINGS, "spark.driver.extraClassPath") or not _REACHES_OUT.match(key)
