-- Each query starts with "-- name: LEVEL RULE...", where "a|b" means either rule, and then says why.
-- The labels are model-labelled, from the rules' thresholds and the production sizes in schema.py.

-- models-without-key: error cartesian-product
-- 3e8 riders by 2e7 drivers, at the end of a chain of models.
WITH stg_trips AS (SELECT trip_id, rider_id, driver_id, CAST(fare AS double) AS fare FROM trips WHERE status = 'completed'),
int_riders AS (SELECT rider_id, sum(fare) AS spent FROM stg_trips GROUP BY 1),
int_drivers AS (SELECT driver_id, sum(fare) AS earned FROM stg_trips GROUP BY 1),
final AS (SELECT r.rider_id, r.email, spent, driver_id, earned FROM riders r JOIN int_riders USING (rider_id) JOIN int_drivers)
SELECT * FROM final;

-- key-compared-with-itself: error cartesian-product
-- A slip of an alias leaves 5e9 by 2e7 rows.
SELECT t.trip_id, d.full_name FROM trips t JOIN drivers d ON t.driver_id = t.driver_id;

-- constant-key: error cartesian-product|join-explosion
-- The pandas habit of joining on a dummy column: 3e8 by 2e7 rows.
SELECT email, licence FROM (SELECT email, 1 AS k FROM riders) r JOIN (SELECT licence, 1 AS k FROM drivers) d USING (k);

-- history-without-key: error cartesian-product|nested-loop-join
-- 6e17 pairs.
SELECT t.trip_id, h.level FROM trips t JOIN driver_history h
  ON t.started_at >= h.valid_from AND t.started_at < coalesce(h.valid_to, TIMESTAMP '9999-12-31 00:00:00');

-- history-on-city: error join-explosion
-- 120 keys give over 1e15 rows.
SELECT t.trip_id, h.level FROM trips t JOIN driver_history h ON t.city_id = h.city_id AND h.is_current;

-- rate-without-currency: error nested-loop-join
-- 1.2e15 pairs.
SELECT p.payment_id, p.amount * x.rate AS usd FROM payments p
LEFT JOIN fx_rates x ON p.paid_at >= x.valid_from AND p.paid_at < x.valid_to;

-- sessions-by-self-join: error cartesian-product|nested-loop-join
-- 1.6e21 pairs.
SELECT a.event_id, count(*) AS neighbours FROM app_events a JOIN app_events b
  ON b.occurred_at BETWEEN a.occurred_at - INTERVAL 30 MINUTES AND a.occurred_at GROUP BY a.event_id;

-- sessions-over-campaigns: error cartesian-product|nested-loop-join
-- At least 3e8 sessions by 50,000 campaigns.
WITH gaps AS (
  SELECT rider_id, occurred_at, CASE WHEN unix_timestamp(occurred_at) - unix_timestamp(lag(occurred_at)
    OVER (PARTITION BY rider_id ORDER BY occurred_at)) < 1800 THEN 0 ELSE 1 END AS opens FROM app_events),
numbered AS (SELECT *, sum(opens) OVER (PARTITION BY rider_id ORDER BY occurred_at) AS session_no FROM gaps),
sessions AS (SELECT rider_id, session_no, min(occurred_at) AS first_at, max(occurred_at) AS last_at FROM numbered GROUP BY 1, 2)
SELECT s.*, c.campaign_id FROM sessions s JOIN campaigns c ON s.first_at < c.ends_at AND c.starts_at < s.last_at;

-- latest-per-rider-broadcast: error oversized-broadcast
-- One row for each of 3e8 riders.
WITH ranked AS (SELECT *, row_number() OVER (PARTITION BY rider_id ORDER BY paid_at DESC) AS rn FROM payments)
SELECT /*+ BROADCAST(p) */ t.trip_id, p.method FROM trips t JOIN (SELECT * FROM ranked WHERE rn = 1) p USING (rider_id);

-- exploded-map-crossed: error cartesian-product
-- Some 3e8 entries by 50,000 campaigns.
SELECT p.*, c.campaign_id FROM (SELECT rider_id, k, v FROM riders LATERAL VIEW explode(preferences) e AS k, v) p CROSS JOIN campaigns c;

-- exploded-events-broadcast: error oversized-broadcast
-- The arrays of 4e10 events.
SELECT /*+ BROADCAST(x) */ t.fare, x.experiment FROM trips t
JOIN (SELECT rider_id, explode(experiments) AS experiment FROM app_events) x USING (rider_id);

-- array-as-condition: error nested-loop-join
-- 2.5e14 pairs.
SELECT c.campaign_id, sum(t.fare) FROM trips t JOIN campaigns c ON array_contains(c.zone_ids, t.zone_id) GROUP BY 1;

-- lambda-as-condition: error nested-loop-join
-- 2e15 pairs.
SELECT e.event_id, c.campaign_id FROM app_events e JOIN campaigns c ON exists(c.zone_ids, z -> z = e.context.geo.zone_id);

-- point-in-box: error nested-loop-join
-- 1.5e14 pairs.
SELECT t.trip_id, z.zone_name FROM trips t LEFT JOIN zones z
  ON t.pickup.lat BETWEEN z.bounds.south AND z.bounds.north AND t.pickup.lon BETWEEN z.bounds.west AND z.bounds.east;

-- pivot-per-rider-broadcast: error oversized-broadcast
-- 3e8 rows.
WITH spend AS (SELECT * FROM (SELECT rider_id, method, amount FROM payments) PIVOT (sum(amount) FOR method IN ('card', 'cash', 'wallet')))
SELECT /*+ BROADCAST(spend) */ t.trip_id, card, cash, wallet FROM trips t LEFT JOIN spend USING (rider_id);

-- rollup-per-rider-broadcast: error oversized-broadcast
-- Over 3e8 rows.
SELECT /*+ BROADCAST(s) */ e.event_id, s.total FROM app_events e
JOIN (SELECT rider_id, method, sum(amount) AS total FROM payments GROUP BY ROLLUP (rider_id, method)) s ON e.rider_id = s.rider_id;

-- not-exists-by-time: error nested-loop-join
-- 6e9 payments against 200,000 periods.
SELECT * FROM payments p WHERE NOT EXISTS (SELECT 1 FROM fx_rates x WHERE p.paid_at BETWEEN x.valid_from AND x.valid_to);

-- exists-under-or: error nested-loop-join
-- An existence join of 9e12 pairs, nearly all of which fail.
SELECT rider_id FROM riders r WHERE plan = 'business' OR EXISTS (SELECT 1 FROM zones z WHERE instr(r.email, z.zone_name) > 0);

-- lateral-inequality: error cartesian-product|nested-loop-join
-- 4e14 pairs.
SELECT d.driver_id, better.licence FROM drivers d, LATERAL (SELECT licence FROM drivers o WHERE o.rating > d.rating) better;

-- correlated-running-count: error cartesian-product|nested-loop-join
-- Decorrelation pairs 2e8 distinct times with 6e9 payments.
SELECT rider_id, (SELECT count(*) FROM payments p WHERE p.paid_at < r.signed_up_at) AS earlier FROM riders r;

-- not-in-payments: error oversized-broadcast
-- The null-aware join broadcasts 6e9 keys.
SELECT trip_id FROM trips WHERE trip_id NOT IN (SELECT trip_id FROM payments);

-- not-in-pair: error nested-loop-join
-- 3e19 pairs.
SELECT trip_id FROM trips WHERE (trip_id, rider_id) NOT IN (SELECT trip_id, rider_id FROM payments);

-- sequence-spine-per-rider: error cartesian-product
-- 1,827 days by 3e8 riders.
WITH spine AS (SELECT explode(sequence(DATE '2020-01-01', DATE '2024-12-31', INTERVAL 1 DAY)) AS date_day)
SELECT date_day, rider_id FROM spine CROSS JOIN riders;

-- table-spine-per-rider: error cartesian-product
-- 1.1e12 rows, below an innocent left join.
WITH grid AS (SELECT date_day, rider_id FROM dates CROSS JOIN riders),
daily AS (SELECT rider_id, trip_date AS date_day, count(*) AS n FROM trips GROUP BY 1, 2)
SELECT rider_id, date_day, coalesce(n, 0) AS n FROM grid LEFT JOIN daily USING (rider_id, date_day);

-- pairs-never-seen: error cartesian-product
-- 9e12 rows on the left of a set operation.
SELECT rider_id, zone_id FROM riders, zones EXCEPT SELECT rider_id, zone_id FROM trips;

-- union-broadcast: error oversized-broadcast
-- One small branch, and one of 3e8 rows.
WITH people AS (SELECT CAST(city_id AS bigint) AS id, city_name AS label FROM cities UNION ALL SELECT rider_id, email FROM riders)
SELECT /*+ BROADCAST(people) */ trip_id, label FROM trips JOIN people ON rider_id = id;

-- identity-stitching: error cartesian-product|nested-loop-join
-- The OR loses both the keys and the buckets: 9e16 pairs.
SELECT a.rider_id, b.rider_id AS same_as FROM riders a JOIN riders b ON a.rider_id = b.rider_id OR a.device_id = b.device_id;

-- one-week-broadcast: error oversized-broadcast
-- Seven partitions still hold 1e8 rows.
SELECT /*+ BROADCAST(t) */ * FROM payments p JOIN trips t USING (trip_id) WHERE t.trip_date BETWEEN DATE '2024-03-01' AND DATE '2024-03-07';

-- huge-limit-broadcast: error oversized-broadcast
-- A limit of 1e8 rows bounds nothing that matters.
SELECT /*+ BROADCAST(r) */ trip_id, email FROM trips JOIN (SELECT * FROM riders LIMIT 100000000) r USING (rider_id);

-- same-day: error join-explosion
-- 365 days give some 1e16 rows.
SELECT t.trip_id, p.payment_id FROM trips t JOIN payments p ON t.trip_date = to_date(p.paid_at);

-- same-hour-of-day: error join-explosion
-- Two columns of many values, but a key of 24.
SELECT t.trip_id, p.payment_id FROM trips t JOIN payments p ON hour(t.started_at) = hour(p.paid_at);

-- rates-by-currency-alone: error join-explosion
-- Each payment meets 6,700 rates: 4e13 rows from a small broadcast.
SELECT p.payment_id, p.amount * x.rate AS usd FROM payments p JOIN fx_rates x ON p.currency <=> x.currency;

-- two-facts-through-a-dimension: error join-explosion
-- Trips and riders meet on 120 cities.
SELECT c.city_name, sum(t.fare), count(r.email) FROM cities c
LEFT JOIN trips t ON t.city_id = c.city_id LEFT JOIN riders r ON r.home_city_id = c.city_id GROUP BY 1;

-- odd-names-fuzzy-match: error cartesian-product|nested-loop-join
-- 1e15 pairs.
SELECT f.`Ticket #`, d.driver_id FROM partner_feed f JOIN drivers d ON levenshtein(f.`Driver, full name`, d.full_name) < 3;

-- odd-names-broadcast: error oversized-broadcast
-- 5e7 wide rows.
SELECT /*+ BROADCAST(f) */ t.fare, f.* FROM trips t JOIN partner_feed f ON t.trip_id = f.`Trip ID`;

-- odd-names-on-city: error join-explosion
-- 120 keys give 2e15 rows.
SELECT f.`Fare (USD)`, f.`2024 total`, t.fare FROM partner_feed f JOIN trips t ON f.`city.id` = t.city_id;

-- odd-literal-above-product: error cartesian-product
-- 6e15 rows, with literals that hold brackets and line breaks.
SELECT concat(email, ' :-) [', licence) AS `label (long` FROM riders, drivers
WHERE email <> 'a)), b#12 = (\n+- LocalTableScan [x#1]' AND full_name <> 'O\'Neil \n\n(2) Filter';

-- range-join-in-scalar-subquery: error nested-loop-join
-- 2.5e14 pairs for one number.
SELECT city_name, (SELECT count(*) FROM trips t JOIN campaigns c ON t.started_at BETWEEN c.starts_at AND c.ends_at) AS n FROM cities;

-- insert-range-join: error nested-loop-join
-- 2.5e14 pairs below a write.
INSERT OVERWRITE TABLE report PARTITION (day)
SELECT t.trip_id, CAST(c.campaign_id AS string), t.trip_date FROM trips t JOIN campaigns c ON t.started_at BETWEEN c.starts_at AND c.ends_at;

-- create-table-from-product: error cartesian-product
-- 1.5e13 rows below a write.
CREATE TABLE offers USING parquet AS SELECT rider_id, campaign_id FROM riders CROSS JOIN campaigns;

-- large-side-of-outer-join: error oversized-broadcast broadcast-wrong-side
-- 3e8 riders are broadcast to 120 cities.
SELECT /*+ BROADCAST(r) */ c.city_name, r.email FROM cities c LEFT JOIN riders r ON r.home_city_id = c.city_id;

-- zone-matrix: warning cartesian-product
-- 9e8 rows.
SELECT a.zone_id AS origin, b.zone_id AS destination FROM zones a CROSS JOIN zones b;

-- drivers-to-date: warning nested-loop-join
-- 7e10 pairs.
SELECT date_day, count(*) FROM drivers d JOIN dates ON d.joined_on <= date_day GROUP BY 1;

-- merge-hint-on-cities: warning missed-broadcast
-- 5e9 rows are shuffled to meet 120.
SELECT /*+ MERGE(c) */ t.trip_id, c.city_name FROM trips t JOIN cities c USING (city_id);
