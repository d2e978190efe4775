"""Each executor loads the model once."""

import scoring
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.getOrCreate()
spark.sparkContext.addPyFile(scoring.__file__)
score = F.udf(lambda key: scoring.load().score(key), "int")
result = spark.table("orders").select("order_id", score("store_id").alias("score"))
result.write.format("noop").mode("overwrite").save()
