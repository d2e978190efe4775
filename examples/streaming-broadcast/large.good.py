"""Only the columns and rows that the join needs are broadcast."""

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.getOrCreate()
stores = spark.table("stores").where("region_id = 1").select("store_id")
result = spark.readStream.table("orders").join(F.broadcast(stores), "store_id")
result.writeStream.format("noop").trigger(availableNow=True).start().awaitTermination()
