-- Queries that look dangerous and are not. The layout is that of dangerous.sql.

-- models-with-keys: silent
WITH stg_trips AS (SELECT trip_id, rider_id, city_id, CAST(fare AS double) AS fare FROM trips WHERE status = 'completed'),
stg_payments AS (SELECT trip_id, sum(amount) AS paid FROM payments GROUP BY 1),
int_riders AS (SELECT rider_id, sum(fare) AS spent, sum(paid) AS paid FROM stg_trips LEFT JOIN stg_payments USING (trip_id) GROUP BY 1),
final AS (SELECT email, city_name, spent, paid FROM riders r LEFT JOIN int_riders USING (rider_id) JOIN cities c ON c.city_id = r.home_city_id)
SELECT * FROM final;

-- parameters-model: silent
-- One row of constants.
WITH params AS (SELECT DATE '2024-03-01' AS since, 0.2 AS commission)
SELECT trip_id, fare * commission FROM trips CROSS JOIN params WHERE trip_date >= since;

-- incremental-watermark: silent
-- One row.
WITH loaded AS (SELECT coalesce(max(paid_at), TIMESTAMP '1970-01-01 00:00:00') AS up_to FROM payments)
SELECT e.* FROM app_events e LEFT JOIN loaded ON e.occurred_at > up_to;

-- newest-rate: silent
-- One row.
SELECT amount * rate FROM payments CROSS JOIN (SELECT rate FROM fx_rates WHERE currency = 'EUR' ORDER BY valid_from DESC LIMIT 1) x;

-- one-city-crossed: silent
-- One row, picked by a unique key.
SELECT trip_id, city_name FROM trips CROSS JOIN (SELECT city_name FROM cities WHERE city_id = 7) c;

-- funnel-totals: silent
-- One row each, though the distinct counts expand their input.
SELECT trip_id, fare / riders, fare / names, paid FROM trips,
  (SELECT count(DISTINCT rider_id) AS riders, count(DISTINCT event_name) AS names FROM app_events) e,
  (SELECT percentile_approx(amount, 0.5) AS paid FROM payments) p;

-- history-as-of: silent
-- Six versions for each driver.
SELECT t.trip_id, h.level FROM trips t LEFT JOIN driver_history h ON t.driver_id = h.driver_id
  AND t.started_at >= h.valid_from AND t.started_at < coalesce(h.valid_to, TIMESTAMP '9999-12-31 00:00:00');

-- history-changes: silent
SELECT coalesce(d.driver_id, h.driver_id) AS driver_id, d.city_id <=> h.city_id AS unchanged
FROM drivers d FULL JOIN (SELECT * FROM driver_history WHERE is_current) h ON d.driver_id = h.driver_id;

-- city-and-driver-key: silent
-- One key has 120 values, but the other is unique.
SELECT t.trip_id, d.licence FROM trips t JOIN drivers d ON t.city_id = d.city_id AND t.driver_id = d.driver_id;

-- sessions-by-window: silent
WITH gaps AS (
  SELECT rider_id, occurred_at, CASE WHEN unix_timestamp(occurred_at) - unix_timestamp(lag(occurred_at)
    OVER (PARTITION BY rider_id ORDER BY occurred_at)) < 1800 THEN 0 ELSE 1 END AS opens FROM app_events),
numbered AS (SELECT *, sum(opens) OVER (PARTITION BY rider_id ORDER BY occurred_at) AS session_no FROM gaps),
sessions AS (SELECT rider_id, session_no, count(*) AS events FROM numbered GROUP BY 1, 2)
SELECT plan, avg(events) FROM sessions JOIN riders USING (rider_id) GROUP BY plan;

-- previous-trip: silent
-- A self-join that matches at most one row.
WITH numbered AS (SELECT rider_id, fare, row_number() OVER (PARTITION BY rider_id ORDER BY started_at) AS n FROM trips)
SELECT a.rider_id, a.fare - b.fare FROM numbered a LEFT JOIN numbered b ON a.rider_id = b.rider_id AND a.n = b.n + 1;

-- latest-per-city-broadcast: silent
-- 120 rows.
WITH ranked AS (SELECT city_id, fare, row_number() OVER (PARTITION BY city_id ORDER BY started_at DESC) AS rn FROM trips)
SELECT /*+ BROADCAST(t) */ r.email, t.fare FROM riders r JOIN (SELECT * FROM ranked WHERE rn = 1) t ON r.home_city_id = t.city_id;

-- top-three-per-zone-broadcast: silent
-- 90,000 rows.
WITH ranked AS (SELECT trip_id, row_number() OVER (PARTITION BY zone_id ORDER BY fare DESC) AS place FROM trips)
SELECT /*+ BROADCAST(t) */ p.method, t.place FROM payments p JOIN (SELECT * FROM ranked WHERE place <= 3) t USING (trip_id);

-- latest-rate-per-currency: silent
-- Deduplication leaves one of each currency's 6,700 rates.
WITH ranked AS (SELECT *, row_number() OVER (PARTITION BY currency ORDER BY valid_from DESC) AS rn FROM fx_rates)
SELECT p.amount * x.rate FROM payments p JOIN ranked x ON p.currency = x.currency AND x.rn = 1;

-- exploded-zones-broadcast: silent
-- The short arrays of 50,000 campaigns.
SELECT /*+ BROADCAST(c) */ campaign_id, sum(fare) FROM trips
JOIN (SELECT campaign_id, explode(zone_ids) AS zone_id FROM campaigns) c USING (zone_id) GROUP BY 1;

-- salted-join: silent
-- Each trip meets one of its driver's 16 copies.
WITH copies AS (SELECT driver_id, licence, explode(sequence(0, 15)) AS salt FROM drivers)
SELECT trip_id, licence FROM trips t JOIN copies c ON t.driver_id = c.driver_id AND pmod(hash(t.trip_id), 16) = c.salt;

-- pivot-per-city-broadcast: silent
-- 120 rows.
WITH mix AS (SELECT * FROM (SELECT city_id, status, fare FROM trips) PIVOT (sum(fare) FOR status IN ('completed', 'cancelled', 'no_show' AS `no show`)))
SELECT /*+ BROADCAST(mix) */ licence, completed, `no show` FROM drivers JOIN mix USING (city_id);

-- cube-broadcast: silent
-- 605 rows.
SELECT /*+ BROADCAST(s) */ t.trip_id, t.fare / s.total FROM trips t
JOIN (SELECT city_id, status, sum(fare) AS total FROM trips GROUP BY CUBE (city_id, status)) s ON t.city_id <=> s.city_id AND t.status <=> s.status;

-- hourly-profile-broadcast: silent
-- 168 rows, grouped from a column of 3e7 values.
WITH profile AS (SELECT dayofweek(started_at) AS d, hour(started_at) AS h, avg(fare) AS usual FROM trips GROUP BY 1, 2)
SELECT /*+ BROADCAST(profile) */ payment_id, amount / usual FROM payments JOIN profile ON dayofweek(paid_at) = d AND hour(paid_at) = h;

-- labels-crossed: silent
-- Three labels by four methods.
SELECT * FROM (SELECT DISTINCT CASE WHEN fare < 10 THEN 'low' WHEN fare < 50 THEN 'middle' ELSE 'high' END AS band FROM trips) b
CROSS JOIN (SELECT DISTINCT method FROM payments) m;

-- running-total-by-day: silent
-- A triangular join of 365 days.
WITH daily AS (SELECT trip_date, sum(fare) AS takings FROM trips GROUP BY 1)
SELECT a.trip_date, sum(b.takings) FROM daily a JOIN daily b ON b.trip_date <= a.trip_date GROUP BY 1;

-- city-days-compared: silent
-- Both sides shrink to 43,800 rows before they meet.
WITH done AS (SELECT city_id, trip_date, count(*) AS n FROM trips WHERE status = 'completed' GROUP BY 1, 2),
lost AS (SELECT city_id, trip_date, count(*) AS m FROM trips WHERE status = 'cancelled' GROUP BY 1, 2)
SELECT * FROM done FULL JOIN lost USING (city_id, trip_date);

-- correlated-total: silent
SELECT rider_id, (SELECT sum(amount) FROM payments p WHERE p.rider_id = r.rider_id) AS spent FROM riders r;

-- lateral-totals: silent
SELECT d.licence, s.* FROM drivers d, LATERAL (SELECT count(*) AS n, max(fare) AS best FROM trips t WHERE t.driver_id = d.driver_id) s;

-- keyed-exists-under-or: silent
SELECT rider_id FROM riders r WHERE plan = 'business' OR EXISTS (SELECT 1 FROM payments p WHERE p.rider_id = r.rider_id AND amount > 100);

-- uncorrelated-exists: silent
-- One row of the subquery settles it.
SELECT trip_id FROM trips WHERE EXISTS (SELECT 1 FROM fare_tiers WHERE to_fare > 100);

-- semi-join-on-city: silent
-- The key has 120 values, but a semi join repeats no row.
SELECT trip_id FROM trips WHERE city_id IN (SELECT home_city_id FROM riders);

-- not-in-airport-zones: silent
SELECT trip_id FROM trips WHERE zone_id NOT IN (SELECT zone_id FROM zones WHERE array_contains(tags, 'airport'));

-- not-in-distinct-cities: silent
-- The subquery reads 2e7 rows and gives 120.
SELECT trip_id FROM trips WHERE city_id NOT IN (SELECT DISTINCT city_id FROM drivers);

-- set-operations: silent
SELECT rider_id FROM trips INTERSECT SELECT rider_id FROM app_events EXCEPT SELECT rider_id FROM payments;

-- thresholds-by-union: silent
-- Three rows under a condition.
WITH marks AS (SELECT 'mean' AS mark, avg(fare) AS at FROM trips UNION ALL SELECT 'top', max(amount) FROM payments UNION ALL SELECT 'floor', 5)
SELECT mark, count(*) FROM trips JOIN marks ON fare >= at GROUP BY 1;

-- sequence-spine-per-city: silent
-- 366 days by 120 cities.
WITH spine AS (SELECT explode(sequence(DATE '2024-01-01', DATE '2024-12-31')) AS trip_date),
daily AS (SELECT city_id, trip_date, count(*) AS n FROM trips GROUP BY 1, 2)
SELECT city_name, trip_date, coalesce(n, 0) FROM spine CROSS JOIN cities LEFT JOIN daily USING (city_id, trip_date);

-- month-spine-over-history: silent
-- Twelve rows under a condition.
WITH months AS (SELECT explode(sequence(TIMESTAMP '2024-01-01 00:00:00', TIMESTAMP '2024-12-01 00:00:00', INTERVAL 1 MONTH)) AS month)
SELECT month, level, count(*) FROM driver_history JOIN months ON month >= valid_from AND month < valid_to GROUP BY 1, 2;

-- lookback-windows: silent
-- Three rows under a condition.
SELECT days, sum(fare) FROM trips JOIN (SELECT explode(array(7, 28, 90)) AS days) w ON datediff(DATE '2024-12-31', trip_date) < days GROUP BY 1;

-- stacked-rules: silent
-- Two rows under a condition.
SELECT kind, count(*) FROM app_events JOIN (SELECT stack(2, 'book%', 'sale', '%crash%', 'fault') AS (pattern, kind)) k ON event_name LIKE pattern GROUP BY 1;

-- inline-patterns: silent
SELECT kind, count(*) FROM riders LEFT JOIN (VALUES ('.*[.]edu$', 'student'), ('.*[.]gov$', 'state')) AS k(pattern, kind) ON email RLIKE pattern GROUP BY 1;

-- fare-tiers: silent
-- Eight rows under a condition.
SELECT tier_name, count(*) FROM trips LEFT JOIN fare_tiers ON fare >= from_fare AND fare < to_fare GROUP BY 1;

-- bucketed-join: silent
SELECT r.email, p.amount FROM riders r JOIN payments p USING (rider_id);

-- one-rider-broadcast: silent
-- One row of one bucket.
SELECT /*+ BROADCAST(r) */ t.trip_id, r.email FROM trips t JOIN riders r USING (rider_id) WHERE r.rider_id = 42;

-- three-drivers-broadcast: silent
SELECT /*+ BROADCAST(d) */ t.trip_id, d.vehicle.make FROM trips t JOIN drivers d USING (driver_id) WHERE d.licence IN ('L-1', 'L-2, L-3', 'L-4');

-- dynamic-pruning: silent
SELECT city_name, sum(fare) FROM trips t JOIN dates d ON t.trip_date = d.date_day JOIN cities USING (city_id) WHERE d.fiscal_week = '2024-W10' GROUP BY 1;

-- nested-keys: silent
SELECT z.zone_name, e.context.os, e.properties['screen'], count(*) FROM app_events e JOIN zones z ON e.context.geo.zone_id = z.zone_id GROUP BY 1, 2, 3;

-- dimension-used-twice: silent
-- The second broadcast is a reused exchange.
SELECT a.city_name, b.city_name AS home, count(*) FROM trips t JOIN riders r USING (rider_id)
JOIN cities a ON a.city_id = t.city_id JOIN cities b ON b.city_id = r.home_city_id GROUP BY 1, 2;

-- odd-names-keyed: silent
SELECT f.`Fare (USD)` - t.fare AS `gap, in $`, f.`Ticket #` FROM partner_feed f JOIN trips t ON f.`Trip ID` = t.trip_id WHERE f.`größe` = 'groß';

-- odd-names-grid: silent
-- 120 cities by 3 sizes.
SELECT * FROM (SELECT DISTINCT `city.id` FROM partner_feed) a CROSS JOIN (SELECT `größe`, max(`Fare (USD)`) FROM partner_feed GROUP BY 1) b;

-- odd-names-summary-broadcast: silent
-- 1,000 rows.
SELECT /*+ BROADCAST(s) */ f.`Ticket #`, s.`# of rows` FROM partner_feed f
JOIN (SELECT `2024 total`, count(*) AS `# of rows` FROM partner_feed GROUP BY 1) s USING (`2024 total`);

-- plan-inside-a-literal: silent
SELECT trip_id, 'see (1' AS note FROM trips JOIN cities USING (city_id)
WHERE city_name <> 'x\n+- CartesianProduct\n   :- Range (0, 9999999999, step=1, splits=2)' AND status <> '], [a#1 ';

-- insert-keyed: silent
INSERT OVERWRITE TABLE report PARTITION (day) SELECT trip_id, city_name, trip_date FROM trips JOIN cities USING (city_id);

-- create-table-with-share: silent
CREATE TABLE shares USING parquet AS SELECT trip_id, fare / total AS share FROM trips CROSS JOIN (SELECT sum(fare) AS total FROM trips) s;
