"""A UDF captures a large dict."""

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.getOrCreate()
CODES = {key: f"code {key}" for key in range(30000)}
result = spark.table("orders").select("order_id", F.udf(lambda key: CODES.get(key))("store_id").alias("code"))
result.write.format("noop").mode("overwrite").save()
