"""The table is shuffled instead."""

from pyspark.sql import SparkSession

spark = SparkSession.builder.config("spark.executor.memory", "480m").getOrCreate()
result = spark.table("orders").join(spark.table("stores").hint("shuffle_hash"), "store_id")
result.write.format("noop").mode("overwrite").save()
