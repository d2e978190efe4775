"""Each micro-batch broadcasts all of the stores again."""

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.getOrCreate()
stores = spark.table("stores")
result = spark.readStream.table("orders").join(F.broadcast(stores), "store_id")
result.writeStream.format("noop").trigger(availableNow=True).start().awaitTermination()
