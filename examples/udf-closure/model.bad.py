"""A UDF captures a model that the driver loaded."""

import scoring
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.getOrCreate()
spark.sparkContext.addPyFile(scoring.__file__)
model = scoring.load()
result = spark.table("orders").select(
    "order_id", F.udf(lambda key: model.score(key), "int")("store_id").alias("score")
)
result.write.format("noop").mode("overwrite").save()
