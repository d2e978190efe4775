"""The stream never sees a change to the regions."""

from pyspark.sql import SparkSession

spark = SparkSession.builder.getOrCreate()
result = spark.readStream.table("orders").join(spark.table("regions").cache(), "region_id")
result.writeStream.format("noop").trigger(availableNow=True).start().awaitTermination()
