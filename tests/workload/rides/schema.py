"""The tables, and how large they are in production."""

from __future__ import annotations

from typing import Any, NamedTuple

DATABASE = "rides"
BUCKETS = 8
MB, GB = 10**6, 10**9


class Column(NamedTuple):
    name: str
    type: str
    distinct: float | None = None
    avg_length: int | None = None


class Table(NamedTuple):
    rows: float
    size: int
    columns: list[Column]
    partitioned_by: str | None = None
    bucketed_by: str | None = None
    production_format: str = "parquet"


TABLES = {
    "cities": Table(120, 6_000, [
        Column("city_id", "int", 120),
        Column("city_name", "string", 120, 9),
        Column("country", "string", 40, 2),
        Column("currency", "string", 30, 3),
    ]),
    "fare_tiers": Table(8, 1_500, [
        Column("tier_name", "string", 8, 6),
        Column("from_fare", "decimal(10,2)", 8),
        Column("to_fare", "decimal(10,2)", 8),
    ]),
    "dates": Table(3_653, 40_000, [
        Column("date_day", "date", 3_653),
        Column("fiscal_week", "string", 522, 8),
        Column("is_holiday", "boolean", 2),
    ]),
    "zones": Table(30_000, 2 * MB, [
        Column("zone_id", "int", 30_000),
        Column("city_id", "int", 120),
        Column("zone_name", "string", 30_000, 14),
        Column("bounds", "struct<south:double,north:double,west:double,east:double>"),
        Column("tags", "array<string>"),
    ]),
    "campaigns": Table(50_000, 3 * MB, [
        Column("campaign_id", "int", 50_000),
        Column("city_id", "int", 120),
        Column("starts_at", "timestamp", 40_000),
        Column("ends_at", "timestamp", 40_000),
        Column("zone_ids", "array<int>"),
    ]),
    "fx_rates": Table(200_000, 4 * MB, [
        Column("currency", "string", 30, 3),
        Column("valid_from", "timestamp", 6_700),
        Column("valid_to", "timestamp", 6_700),
        Column("rate", "decimal(18,6)", 150_000),
    ]),
    "drivers": Table(2e7, 2 * GB, [
        Column("driver_id", "bigint", 2e7),
        Column("city_id", "int", 120),
        Column("full_name", "string", 1.5e7, 17),
        Column("licence", "string", 2e7, 12),
        Column("rating", "double", 400),
        Column("joined_on", "date", 3_000),
        Column("vehicle", "struct<make:string,seats:int,electric:boolean>"),
    ]),
    "driver_history": Table(1.2e8, 4 * GB, [
        Column("driver_id", "bigint", 2e7),
        Column("city_id", "int", 120),
        Column("level", "string", 4, 6),
        Column("valid_from", "timestamp", 6e7),
        Column("valid_to", "timestamp", 5e7),
        Column("is_current", "boolean", 2),
    ]),
    "riders": Table(3e8, 24 * GB, [
        Column("rider_id", "bigint", 3e8),
        Column("email", "string", 3e8, 25),
        Column("device_id", "string", 2.5e8, 16),
        Column("home_city_id", "int", 120),
        Column("plan", "string", 3, 5),
        Column("signed_up_at", "timestamp", 2e8),
        Column("preferences", "map<string,string>"),
    ], bucketed_by="rider_id"),
    "trips": Table(5e9, 400 * GB, [
        Column("trip_id", "bigint", 5e9),
        Column("rider_id", "bigint", 3e8),
        Column("driver_id", "bigint", 2e7),
        Column("city_id", "int", 120),
        Column("zone_id", "int", 30_000),
        Column("status", "string", 4, 9),
        Column("started_at", "timestamp", 3e7),
        Column("fare", "decimal(10,2)", 50_000),
        Column("pickup", "struct<lat:double,lon:double>"),
        Column("trip_date", "date", 365),
    ], partitioned_by="trip_date"),
    "payments": Table(6e9, 250 * GB, [
        Column("payment_id", "bigint", 6e9),
        Column("trip_id", "bigint", 5e9),
        Column("rider_id", "bigint", 3e8),
        Column("method", "string", 4, 5),
        Column("currency", "string", 30, 3),
        Column("amount", "decimal(12,2)", 80_000),
        Column("paid_at", "timestamp", 3e7),
    ], bucketed_by="rider_id"),
    "app_events": Table(4e10, 3_000 * GB, [
        Column("event_id", "string", 4e10, 16),
        Column("rider_id", "bigint", 3e8),
        Column("event_name", "string", 60, 11),
        Column("occurred_at", "timestamp", 3e7),
        Column("context", "struct<os:string,geo:struct<city_id:int,zone_id:int>>"),
        Column("experiments", "array<string>"),
        Column("properties", "map<string,string>"),
    ]),
    # A partner's spreadsheet export, with the headers that it came with.
    "partner_feed": Table(5e7, 5 * GB, [
        Column("Trip ID", "bigint", 5e7),
        Column("Driver, full name", "string", 4e6, 17),
        Column("city.id", "int", 120),
        Column("Fare (USD)", "double", 50_000),
        Column("Ticket #", "string", 5e7, 10),
        Column("größe", "string", 3, 5),
        Column("2024 total", "bigint", 1_000),
    ], production_format="csv"),
}  # fmt: skip


def create_statement(name: str, file_format: str, location: str) -> str:
    table = TABLES[name]
    columns = ", ".join(f"`{column.name}` {column.type}" for column in table.columns)
    layout = ""
    if table.partitioned_by:
        layout = f"PARTITIONED BY ({table.partitioned_by})"
    if table.bucketed_by:
        layout = f"CLUSTERED BY ({table.bucketed_by}) INTO {BUCKETS} BUCKETS"
    return f"CREATE TABLE {name} ({columns}) USING {file_format} {layout} LOCATION '{location}'"


def bucket_file(bucket: int) -> str:
    """Spark reads a file's bucket from the digits after the last underscore."""
    return f"part-0_{bucket:05}.parquet"


def production_statistics() -> dict[str, Any]:
    def describe(column: Column) -> dict[str, Any]:
        figures = {"distinct": column.distinct, "avg_length": column.avg_length}
        return {"type": column.type, **{key: int(value) for key, value in figures.items() if value}}

    return {
        "tables": {
            f"{DATABASE}.{name}": {
                "rows": int(table.rows),
                "bytes": table.size,
                "columns": {column.name: describe(column) for column in table.columns},
            }
            for name, table in TABLES.items()
        }
    }
