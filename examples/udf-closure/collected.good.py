"""The table is joined."""

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.getOrCreate()
rows = spark.table("orders")
lookup = spark.table("regions").groupBy("region_id").agg(F.max("region_name").alias("region_name"))
result = rows.join(lookup, "region_id", "left").select("order_id", "region_name")
result.write.format("noop").mode("overwrite").save()
