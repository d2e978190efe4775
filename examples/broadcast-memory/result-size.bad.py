"""The rows of the broadcast are more than the driver will collect."""

from pyspark.sql import SparkSession

spark = SparkSession.builder.config("spark.driver.maxResultSize", "32m").getOrCreate()
result = spark.table("orders").join(spark.table("stores"), "store_id")
result.write.format("noop").mode("overwrite").save()
