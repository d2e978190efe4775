"""A table is collected into a dict, which a UDF captures."""

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.getOrCreate()
stores = (
    spark.table("stores")
    .where("store_id IS NOT NULL")
    .groupBy("store_id")
    .agg(F.max("address").alias("address"))
)
addresses = {row.store_id: row.address for row in stores.collect()}
address_of = F.udf(lambda key: addresses.get(key))
result = spark.table("orders").select("order_id", address_of("store_id").alias("address"))
result.write.format("noop").mode("overwrite").save()
