"""The verdict cases that SQL cannot state: UDFs, caches, streams and generated literals."""

from __future__ import annotations

from typing import Callable

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from .cases import Case

Query = Callable[[SparkSession], DataFrame]
FRAME_CASES: list[Case] = []


def case(label: str) -> Callable[[Query], Query]:
    def register(query: Query) -> Query:
        FRAME_CASES.append(Case(query.__name__.replace("_", "-"), label, query))
        return query

    return register


def requests(spark: SparkSession) -> DataFrame:
    ticks = spark.readStream.format("rate").load()
    return ticks.selectExpr("timestamp AS at", "value AS rider_id", "CAST(value % 120 AS int) AS city_id")


@case("error cartesian-product|nested-loop-join")
def python_udf_as_condition(spark: SparkSession) -> DataFrame:
    """1.5e14 pairs."""
    near = F.udf(lambda point, box: box.south <= point.lat < box.north, "boolean")
    return spark.table("trips").join(spark.table("zones"), near("pickup", "bounds")).select("trip_id", "tags")


@case("error oversized-broadcast")
def pandas_udf_scores_broadcast(spark: SparkSession) -> DataFrame:
    """A score for each of 3e8 riders."""
    score = F.pandas_udf(lambda emails: emails.str.len() / 10, "double")
    scores = spark.table("riders").select("rider_id", score("email").alias("score"))
    return spark.table("trips").join(F.broadcast(scores), "rider_id")


@case("error cartesian-product")
def grouped_pandas_crossed(spark: SparkSession) -> DataFrame:
    """Whatever comes of 3e8 groups, by 50,000 campaigns."""
    payments = spark.table("payments").select("rider_id", "method")
    features = payments.groupBy("rider_id").applyInPandas(lambda rows: rows.head(1), payments.schema)
    return features.crossJoin(spark.table("campaigns"))


@case("error oversized-broadcast")
def cached_riders_broadcast(spark: SparkSession) -> DataFrame:
    """Two of three plans, among 3e8 riders."""
    paying = spark.table("riders").where("plan <> 'free'").select("rider_id", "email").cache()
    return spark.table("trips").join(F.broadcast(paying), "rider_id")


@case("error nested-loop-join")
def range_join_in_cache(spark: SparkSession) -> DataFrame:
    """1.2e15 pairs, behind a small aggregate."""
    rates = spark.table("fx_rates").drop("currency")
    priced = spark.table("payments").join(rates, F.expr("paid_at BETWEEN valid_from AND valid_to")).cache()
    return priced.groupBy("method").count()


@case("error oversized-broadcast")
def dropped_duplicates_broadcast(spark: SparkSession) -> DataFrame:
    """2.5e8 devices."""
    devices = spark.table("riders").select("device_id", "rider_id").dropDuplicates(["device_id"])
    return spark.table("trips").join(F.broadcast(devices), "rider_id")


@case("error streaming-broadcast")
def stream_with_riders_broadcast(spark: SparkSession) -> DataFrame:
    """3e8 rows for each micro-batch."""
    return requests(spark).join(F.broadcast(spark.table("riders")), "rider_id")


@case("error cartesian-product|nested-loop-join")
def stream_with_history_range(spark: SparkSession) -> DataFrame:
    """A stream of unknown size by 1.2e8 periods."""
    return requests(spark).join(spark.table("driver_history"), F.expr("at BETWEEN valid_from AND valid_to"))


@case("warning large-literal")
def blocked_devices_list(spark: SparkSession) -> DataFrame:
    devices = ", ".join(f"'{number:x}'" for number in range(30_000))
    return spark.table("riders").where(f"device_id NOT IN ({devices})").select("rider_id")


@case("warning large-literal")
def zone_lookup_map(spark: SparkSession) -> DataFrame:
    entries = ", ".join(f"{zone}, {zone % 120}" for zone in range(20_000))
    return spark.table("trips").selectExpr(f"map({entries})[zone_id] AS city_id")


@case("silent")
def python_udf_as_key(spark: SparkSession) -> DataFrame:
    """The UDF takes one side only, so the join keeps a key, which is unique among the cities."""
    locate = F.udf(lambda point: int(point.lat), "int")
    trips = spark.table("trips").select("trip_id", locate("pickup").alias("city_id"))
    return trips.join(spark.table("cities"), "city_id")


@case("silent")
def pandas_udf_on_cities_crossed(spark: SparkSession) -> DataFrame:
    """120 by 3,653 rows."""
    shout = F.pandas_udf(lambda names: names.str.upper(), "string")
    return spark.table("cities").select(shout("city_name").alias("name")).crossJoin(spark.table("dates"))


@case("silent")
def pandas_aggregate_crossed(spark: SparkSession) -> DataFrame:
    """One row."""
    median = F.pandas_udf(lambda ratings: ratings.median(), "double", F.PandasUDFType.GROUPED_AGG)
    return spark.table("trips").crossJoin(spark.table("drivers").agg(median("rating").alias("median")))


@case("silent")
def cached_summary_broadcast(spark: SparkSession) -> DataFrame:
    """30,000 rows."""
    usual = spark.table("trips").groupBy("zone_id").agg(F.avg("fare").alias("usual")).cache()
    return spark.table("trips").join(F.broadcast(usual), "zone_id")


@case("silent")
def cached_total_crossed(spark: SparkSession) -> DataFrame:
    """One row."""
    total = spark.table("payments").agg(F.sum("amount").alias("total")).cache()
    return spark.table("trips").crossJoin(total)


@case("silent")
def dropped_duplicates_per_city(spark: SparkSession) -> DataFrame:
    """120 rows."""
    anyone = spark.table("drivers").select("city_id", "licence").dropDuplicates(["city_id"])
    return spark.table("trips").join(F.broadcast(anyone), "city_id")


@case("silent")
def tiny_sample_crossed(spark: SparkSession) -> DataFrame:
    """2,000 drivers by 120 cities."""
    return spark.table("drivers").sample(0.0001, seed=1).crossJoin(spark.table("cities").drop("city_id"))


@case("silent")
def stream_with_cities(spark: SparkSession) -> DataFrame:
    """120 rows, read afresh for each micro-batch."""
    named = requests(spark).withWatermark("at", "10 minutes").join(spark.table("cities"), "city_id")
    return named.groupBy(F.window("at", "5 minutes"), "city_name").count()


@case("silent")
def two_streams_by_key(spark: SparkSession) -> DataFrame:
    asked = requests(spark).withWatermark("at", "10 minutes")
    served = requests(spark).toDF("served_at", "served_id", "served_in").withWatermark("served_at", "1 hour")
    return asked.join(
        served, F.expr("rider_id = served_id AND served_at BETWEEN at AND at + INTERVAL 1 HOUR")
    )
