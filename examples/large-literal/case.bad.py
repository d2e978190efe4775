"""A lookup table is turned into a CASE."""

from pyspark.sql import SparkSession

spark = SparkSession.builder.getOrCreate()
branches = " ".join(f"WHEN customer_id = {key} THEN {key % 7}" for key in range(10000))
result = spark.table("orders").selectExpr("order_id", f"CASE {branches} END AS tier")
result.write.format("noop").mode("overwrite").save()
