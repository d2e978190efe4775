"""Without the cache, a format such as Delta is read afresh for each batch."""

from pyspark.sql import SparkSession

spark = SparkSession.builder.getOrCreate()
result = spark.readStream.table("orders").join(spark.table("regions"), "region_id")
result.writeStream.format("noop").trigger(availableNow=True).start().awaitTermination()
