"""A long text is passed to lit()."""

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.getOrCreate()
terms = "no refunds " * 20000
result = spark.table("regions").select("region_id", F.lit(terms).alias("terms"))
result.write.format("noop").mode("overwrite").save()
