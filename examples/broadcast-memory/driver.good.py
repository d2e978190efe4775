"""The table is shuffled instead."""

from pyspark.sql import SparkSession

spark = SparkSession.builder.config("spark.driver.memory", "512m").getOrCreate()
result = spark.table("orders").join(spark.table("stores").hint("shuffle_hash"), "store_id")
result.write.format("noop").mode("overwrite").save()
