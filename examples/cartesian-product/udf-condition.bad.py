"""A UDF decides which customers are the same person."""

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.getOrCreate()
same = F.udf(lambda a, b: None not in (a, b) and a.lower() == b.lower(), "boolean")
a, b = spark.table("customers").alias("a"), spark.table("customers").alias("b")
result = a.join(b, same("a.email", "b.email")).select("a.customer_id", "b.phone")
result.write.format("noop").mode("overwrite").save()
