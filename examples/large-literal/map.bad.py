"""A lookup table is turned into a map literal."""

from pyspark.sql import SparkSession

spark = SparkSession.builder.getOrCreate()
pairs = ", ".join(f"{key}L, {key % 7}" for key in range(12000))
result = spark.table("orders").selectExpr("order_id", f"map({pairs})[customer_id] AS tier")
result.write.format("noop").mode("overwrite").save()
