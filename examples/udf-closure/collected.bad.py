"""A table is collected into a dict, which a UDF captures."""

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.getOrCreate()
regions = (
    spark.table("regions")
    .where("region_id IS NOT NULL")
    .groupBy("region_id")
    .agg(F.max("region_name").alias("region_name"))
)
names = {row.region_id: row.region_name for row in regions.collect()}
name_of = F.udf(lambda key: names.get(key))
result = spark.table("orders").select("order_id", name_of("region_id").alias("region_name"))
result.write.format("noop").mode("overwrite").save()
