"""The driver's heap is tight for the broadcast."""

from pyspark.sql import SparkSession

spark = SparkSession.builder.config("spark.driver.memory", "512m").getOrCreate()
result = spark.table("orders").join(spark.table("stores"), "store_id")
result.write.format("noop").mode("overwrite").save()
