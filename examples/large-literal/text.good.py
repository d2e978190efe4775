"""The text is in a DataFrame, which is joined."""

from pyspark.sql import SparkSession

spark = SparkSession.builder.getOrCreate()
terms = spark.createDataFrame([("no refunds " * 20000,)], "terms string")
result = spark.table("regions").select("region_id").crossJoin(terms)
result.write.format("noop").mode("overwrite").save()
