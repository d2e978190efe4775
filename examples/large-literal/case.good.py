"""The pairs are in a DataFrame, which is joined."""

from pyspark.sql import SparkSession

spark = SparkSession.builder.getOrCreate()
lookup = spark.createDataFrame([(key, key % 7) for key in range(10000)], "key long, tier int")
lookup.hint("broadcast").createOrReplaceTempView("lookup")
result = spark.sql("SELECT order_id, tier FROM orders LEFT JOIN lookup ON customer_id = lookup.key")
result.write.format("noop").mode("overwrite").save()
