"""The ids are in a DataFrame, and a semi join picks the orders."""

from pyspark.sql import SparkSession

spark = SparkSession.builder.getOrCreate()
spark.range(0, 24000, 2).toDF("customer_id").createOrReplaceTempView("wanted")
result = spark.sql("SELECT * FROM orders WHERE customer_id IN (SELECT customer_id FROM wanted)")
result.write.format("noop").mode("overwrite").save()
