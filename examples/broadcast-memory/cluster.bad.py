"""Each of thousands of executors gets a copy of the broadcast."""

from pyspark.sql import SparkSession

spark = SparkSession.builder.config("spark.executor.instances", "4000").getOrCreate()
result = spark.table("orders").join(spark.table("stores"), "store_id")
result.write.format("noop").mode("overwrite").save()
