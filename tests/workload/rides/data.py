"""Small seeded tables with skew, correlation and nulls. Needs numpy and pyarrow, but no Spark."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from .schema import BUCKETS, TABLES, bucket_file

Array = Any
CITIES, ZONES_PER_CITY, DRIVERS, RIDERS, TRIPS, EVENTS = 40, 50, 20_000, 120_000, 300_000, 300_000
FIRST_DAY, DAYS, DAY = 19_783, 60, 86_400  # 1 March 2024, in days since 1970
START = FIRST_DAY * DAY
CURRENCIES = np.array(["USD", "EUR", "GBP", "BRL", "INR", "JPY", "MXN", "PLN"])
SAMPLED_ABOVE = 30_000


def timestamps(seconds: Array, missing: Array = None) -> Array:
    return pa.array(seconds.astype("int64") * 10**6, pa.timestamp("us", "UTC"), mask=missing)


def days(numbers: Array) -> Array:
    return pa.array(numbers.astype("int32"), pa.date32())


def int32(values: Array, missing: Array = None) -> Array:
    return pa.array(values.astype("int32"), mask=missing)


def decimals(values: Array, precision: int, scale: int) -> Array:
    return pa.array([f"{value:.{scale}f}" for value in values]).cast(pa.decimal128(precision, scale))


def labels(pattern: str, numbers: Array) -> Array:
    return pa.array([pattern.format(number) for number in numbers.tolist()])


def struct(**fields: Array) -> Array:
    return pa.StructArray.from_arrays(list(fields.values()), list(fields))


def offsets(lengths: Array) -> Array:
    return int32(np.concatenate([[0], np.cumsum(lengths)]))


def positions(lengths: Array) -> Array:
    """0, 1, ... within each run: [2, 3] gives [0, 1, 0, 1, 2]."""
    return np.arange(lengths.sum()) - np.repeat(np.cumsum(lengths) - lengths, lengths)


def spark_bucket(keys: Array) -> Array:
    """The bucket of each bigint key: Murmur3_x86_32.hashLong with seed 42, modulo the buckets."""
    word = np.uint32

    def rotate(value: Array, bits: int) -> Array:
        return (value << word(bits)) | (value >> word(32 - bits))

    state: Array = np.full(len(keys), 42, word)
    for half in (keys.astype(word), (keys >> 32).astype(word)):
        state ^= rotate(half * word(0xCC9E2D51), 15) * word(0x1B873593)
        state = rotate(state, 13) * word(5) + word(0xE6546B64)
    state ^= word(8)
    state = (state ^ (state >> word(16))) * word(0x85EBCA6B)
    state = (state ^ (state >> word(13))) * word(0xC2B2AE35)
    return (state ^ (state >> word(16))).astype("int32") % BUCKETS


class Company:
    """One method per table. The draws that several tables share are made first."""

    def __init__(self) -> None:
        # RandomState's streams are frozen, so every numpy gives the rows that Spark counted.
        self.random = np.random.RandomState(2024)
        self.city_currency = self.skewed(len(CURRENCIES), CITIES, 2)
        self.driver_city = np.sort(self.skewed(CITIES, DRIVERS, 2.5))
        self.rider_city = self.skewed(CITIES, RIDERS, 2.5)
        self.trip_rider = self.skewed(RIDERS, TRIPS, 2)
        at_home = self.chance(0.9, TRIPS)
        self.trip_city = np.where(at_home, self.rider_city[self.trip_rider], self.skewed(CITIES, TRIPS, 1))
        self.trip_start = START + DAYS * DAY - 1 - self.skewed(DAYS * DAY, TRIPS, 1.4)
        self.trip_fare = self.random.lognormal(2.2 + self.trip_city / CITIES, 0.6).round(2)
        self.trip_status = np.where(
            self.chance(np.where(self.trip_fare > 40, 0.4, 0.06), TRIPS),
            self.pick(TRIPS, cancelled=0.8, no_show=0.17, disputed=0.03),
            "completed",
        )

    def skewed(self, limit: Array, count: int, power: float) -> Array:
        """Integers below the limit, the more crowded near zero the higher the power."""
        return (limit * self.random.rand(count) ** power).astype("int64")

    def chance(self, probability: Array, count: int) -> Array:
        return self.random.rand(count) < probability

    def pick(self, count: int, **shares: float) -> Array:
        return self.random.choice(list(shares), count, p=list(shares.values()))

    def cities(self) -> dict[str, Array]:
        ids = np.arange(CITIES)
        return {
            "city_id": int32(ids),
            "city_name": labels("City {}", ids),
            "country": np.array(["US", "DE", "GB", "BR", "IN", "JP", "MX", "PL"])[self.city_currency],
            "currency": CURRENCIES[self.city_currency],
        }

    def fare_tiers(self) -> dict[str, Array]:
        edges = np.array([0, 5, 10, 15, 25, 40, 70, 120, 10_000])
        return {
            "tier_name": labels("tier {}", np.arange(8)),
            "from_fare": decimals(edges[:-1], 10, 2),
            "to_fare": decimals(edges[1:], 10, 2),
        }

    def dates(self) -> dict[str, Array]:
        numbers = np.arange(FIRST_DAY - 300, FIRST_DAY + 430)
        return {
            "date_day": days(numbers),
            "fiscal_week": labels("W{}", numbers // 7 - FIRST_DAY // 7),
            "is_holiday": numbers % 23 == 0,
        }

    def zones(self) -> dict[str, Array]:
        ids = np.arange(CITIES * ZONES_PER_CITY)
        south: Array = (ids // ZONES_PER_CITY).astype(float)
        west: Array = (ids % ZONES_PER_CITY).astype(float)
        lengths = self.skewed(6, len(ids), 1.5)
        tags = np.array(["urban", "night", "retail", "campus", "airport"])[positions(lengths)]
        return {
            "zone_id": int32(ids),
            "city_id": int32(ids // ZONES_PER_CITY),
            "zone_name": labels("Zone no. {}", ids),
            "bounds": struct(south=south, north=south + 1, west=west, east=west + 1),
            "tags": pa.ListArray.from_arrays(offsets(lengths), tags),
        }

    def campaigns(self) -> dict[str, Array]:
        count = 300
        city, start = self.skewed(CITIES, count, 2), START + self.skewed(DAYS * DAY, count, 1)
        lengths = 1 + self.skewed(8, count, 2)
        zones = np.repeat(city, lengths) * ZONES_PER_CITY + 3 * positions(lengths)
        return {
            "campaign_id": int32(np.arange(count)),
            "city_id": int32(city),
            "starts_at": timestamps(start),
            "ends_at": timestamps(start + 3_600 + self.skewed(7 * DAY, count, 3)),
            "zone_ids": pa.ListArray.from_arrays(offsets(lengths), int32(zones)),
        }

    def fx_rates(self) -> dict[str, Array]:
        start = START + DAY * np.tile(np.arange(DAYS + 2), len(CURRENCIES))
        return {
            "currency": np.repeat(CURRENCIES, DAYS + 2),
            "valid_from": timestamps(start),
            "valid_to": timestamps(start + DAY),
            "rate": decimals(0.5 + self.random.rand(len(start)), 18, 6),
        }

    def drivers(self) -> dict[str, Array]:
        ids = np.arange(DRIVERS)
        make = self.pick(DRIVERS, Toyota=0.55, Skoda=0.25, Kia=0.15, Tesla=0.05)
        electric = (make == "Tesla") | self.chance(0.05, DRIVERS)
        return {
            "driver_id": ids,
            "city_id": int32(self.driver_city),
            "full_name": labels("Driver Name {}", self.skewed(15_000, DRIVERS, 1.5)),
            "licence": labels("L-{:010}", ids * 7_919),
            "rating": pa.array(5 - self.skewed(300, DRIVERS, 3) / 100, mask=self.chance(0.08, DRIVERS)),
            "joined_on": days(FIRST_DAY - self.skewed(2_000, DRIVERS, 2)),
            "vehicle": struct(make=make, seats=int32(4 + self.skewed(4, DRIVERS, 4)), electric=electric),
        }

    def driver_history(self) -> dict[str, Array]:
        versions = 1 + self.skewed(8, DRIVERS, 2.5)
        driver: Array = np.repeat(np.arange(DRIVERS), versions)
        version = positions(versions)
        length = (DAYS + 20) * DAY // versions[driver]
        start = START - 10 * DAY - driver + version * length
        current = version == versions[driver] - 1
        return {
            "driver_id": driver,
            "city_id": int32(self.driver_city[driver]),
            "level": np.array(["blue", "silver", "gold", "diamond"])[version // 2],
            "valid_from": timestamps(start),
            "valid_to": timestamps(start + length, current),
            "is_current": current,
        }

    def riders(self) -> dict[str, Array]:
        ids = np.arange(RIDERS)
        lengths = self.skewed(4, RIDERS, 1)
        keys = np.array(["language", "music", "quiet"])[positions(lengths)]
        devices = labels("{:016x}", self.skewed(400_000, RIDERS, 1.5) * 2_654_435_761)
        # Those who ride most have the lowest ids, and pay for a plan.
        paying = self.chance(np.where(ids < 6_000, 0.8, 0.04), RIDERS)
        return {
            "rider_id": ids,
            "email": labels("rider.{}@example.org", ids),
            "device_id": pa.array(devices.to_pylist(), mask=self.chance(0.2, RIDERS)),
            "home_city_id": int32(self.rider_city),
            "plan": np.where(paying, self.pick(RIDERS, plus=0.8, business=0.2), "free"),
            "signed_up_at": timestamps(START - (RIDERS - ids) * 600),
            "preferences": pa.MapArray.from_arrays(
                offsets(lengths), keys, self.pick(len(keys), on=0.7, off=0.3)
            ),
        }

    def trips(self) -> dict[str, Array]:
        first = np.searchsorted(self.driver_city, self.trip_city)
        local_drivers = np.searchsorted(self.driver_city, self.trip_city, "right") - first
        unassigned = (self.trip_status == "cancelled") & self.chance(0.6, TRIPS)
        zone = self.skewed(ZONES_PER_CITY, TRIPS, 2)
        return {
            "trip_id": np.arange(TRIPS) + 10**9,
            "rider_id": self.trip_rider,
            "driver_id": pa.array(first + self.skewed(local_drivers, TRIPS, 1.7), mask=unassigned),
            "city_id": int32(self.trip_city),
            "zone_id": int32(self.trip_city * ZONES_PER_CITY + zone),
            "status": self.trip_status,
            "started_at": timestamps(self.trip_start),
            "fare": decimals(self.trip_fare, 10, 2),
            "pickup": struct(lat=self.trip_city + self.random.rand(TRIPS), lon=zone + 0.5),
            "trip_date": days(self.trip_start // DAY),
        }

    def payments(self) -> dict[str, Array]:
        completed = np.flatnonzero(self.trip_status == "completed")
        trip = np.concatenate([completed, completed[self.chance(0.08, len(completed))]])  # retried charges
        count = len(trip)
        in_cash = self.chance(np.where(self.trip_city[trip] > 20, 0.5, 0.03), count)
        return {
            "payment_id": np.arange(count) * 1_000_003,
            "trip_id": trip + 10**9,
            "rider_id": self.trip_rider[trip],
            "method": np.where(in_cash, "cash", self.pick(count, card=0.75, wallet=0.23, voucher=0.02)),
            "currency": CURRENCIES[self.city_currency[self.trip_city[trip]]],
            "amount": decimals(self.trip_fare[trip], 12, 2),
            "paid_at": timestamps(self.trip_start[trip] + 300 + self.skewed(7_200, count, 3)),
        }

    def app_events(self) -> dict[str, Array]:
        trip = self.skewed(TRIPS // 4, EVENTS, 1)
        city = self.trip_city[trip]
        zone = city * ZONES_PER_CITY + self.skewed(ZONES_PER_CITY, EVENTS, 2)
        experiments, properties = self.skewed(5, EVENTS, 2), self.skewed(3, EVENTS, 1)
        keys = np.array(["screen", "source"])[positions(properties)]
        return {
            "event_id": labels("{:016x}", self.skewed(4 * EVENTS, EVENTS, 1) * 11_400_714_819),
            "rider_id": pa.array(self.trip_rider[trip], mask=self.chance(0.15, EVENTS)),
            "event_name": self.pick(EVENTS, open=0.55, search=0.3, book=0.12, rate=0.025, crash=0.005),
            "occurred_at": timestamps(self.trip_start[trip] - self.skewed(3_000, EVENTS, 2)),
            "context": struct(
                os=self.pick(EVENTS, android=0.62, ios=0.35, web=0.03),
                geo=struct(city_id=int32(city), zone_id=int32(zone, self.chance(0.3, EVENTS))),
            ),
            "experiments": pa.ListArray.from_arrays(
                offsets(experiments), labels("exp-{}", self.skewed(30, experiments.sum(), 2))
            ),
            "properties": pa.MapArray.from_arrays(
                offsets(properties), keys, self.pick(len(keys), home=0.6, map=0.3, promo=0.1)
            ),
        }

    def partner_feed(self) -> dict[str, Array]:
        count = 40_000
        trip = self.random.permutation(TRIPS)[:count]
        return {
            "Trip ID": trip + np.where(self.chance(0.25, count), 2 * 10**9, 10**9),
            "Driver, full name": labels("Driver Name {}", self.skewed(15_000, count, 2)),
            "city.id": int32(self.trip_city[trip]),
            "Fare (USD)": self.trip_fare[trip],
            "Ticket #": labels("#{:09}", trip),
            "größe": self.pick(count, klein=0.7, mittel=0.25, groß=0.05),
            "2024 total": self.skewed(1_000, count, 3),
        }


def files_of(name: str, rows: pa.Table) -> dict[str, pa.Table]:
    """The rows of each file, laid out as Spark lays out such a table."""
    table = TABLES[name]
    if table.partitioned_by:
        column = table.partitioned_by
        values, rest = rows[column].to_numpy(), rows.drop([column])
        return {f"{column}={day}/part-0.parquet": rest.filter(values == day) for day in np.unique(values)}
    if table.bucketed_by:
        buckets = spark_bucket(rows[table.bucketed_by].to_numpy())
        return {bucket_file(bucket): rows.filter(buckets == bucket) for bucket in range(BUCKETS)}
    return {"part-0.parquet": rows}


def write_table(folder: Path, name: str, rows: pa.Table) -> None:
    for file, part in files_of(name, rows).items():
        path = folder / name / file
        path.parent.mkdir(parents=True, exist_ok=True)
        pq.write_table(part, path)


def write_data(whole: Path, sample: Path) -> None:
    """Writes each table twice: whole, and with a uniform 5% of its rows if it is large."""
    company, random = Company(), np.random.RandomState(5)
    for name in TABLES:
        rows = pa.table(getattr(company, name)())
        write_table(whole, name, rows)
        share = 0.05 if len(rows) > SAMPLED_ABOVE else 1
        write_table(sample, name, rows.filter(random.rand(len(rows)) < share))
