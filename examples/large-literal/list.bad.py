"""A long list of ids is part of the plan."""

from pyspark.sql import SparkSession

spark = SparkSession.builder.getOrCreate()
ids = list(range(0, 24000, 2))
result = spark.table("orders").where(f"customer_id IN {tuple(ids)}")
result.write.format("noop").mode("overwrite").save()
