"""The ids stay in their DataFrame."""

from pyspark.sql import SparkSession

spark = SparkSession.builder.getOrCreate()
rows = spark.table("customers")
wanted = spark.table("events").where("kind = 'refund'").select("customer_id")
result = rows.join(wanted, "customer_id", "left_semi")
result.write.format("noop").mode("overwrite").save()
