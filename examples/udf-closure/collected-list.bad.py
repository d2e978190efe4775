"""Ids are collected and passed to isin()."""

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.getOrCreate()
ids = [
    row.customer_id for row in spark.table("events").where("kind = 'refund'").select("customer_id").collect()
]
result = spark.table("customers").where(F.col("customer_id").isin(ids))
result.write.format("noop").mode("overwrite").save()
