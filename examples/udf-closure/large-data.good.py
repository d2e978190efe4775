"""The dict is in a broadcast variable."""

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.getOrCreate()
CODES = {key: f"code {key}" for key in range(30000)}
shared = spark.sparkContext.broadcast(CODES)
code_of = F.udf(lambda key: shared.value.get(key))
result = spark.table("orders").select("order_id", code_of("store_id").alias("code"))
result.write.format("noop").mode("overwrite").save()
