"""The table is joined."""

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.getOrCreate()
rows = spark.table("orders")
lookup = spark.table("stores").groupBy("store_id").agg(F.max("address").alias("address"))
result = rows.join(lookup, "store_id", "left").select("order_id", "address")
result.write.format("noop").mode("overwrite").save()
