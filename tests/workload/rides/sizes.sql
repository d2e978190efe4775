-- Queries that Spark runs on the generated data, to count the rows of each join and each broadcast.

-- model-chain:
WITH stg_trips AS (SELECT trip_id, rider_id, fare FROM trips WHERE status = 'completed'),
stg_payments AS (SELECT trip_id, sum(amount) AS paid FROM payments GROUP BY 1),
int_riders AS (SELECT rider_id, sum(fare) AS spent, sum(paid) AS paid FROM stg_trips LEFT JOIN stg_payments USING (trip_id) GROUP BY 1)
SELECT email, city_name, spent, paid FROM riders r JOIN int_riders USING (rider_id) JOIN cities c ON c.city_id = r.home_city_id;

-- paying-riders:
SELECT trip_id, email FROM trips JOIN riders USING (rider_id) WHERE plan <> 'free';

-- dear-and-cancelled:
SELECT trip_id, licence FROM trips JOIN drivers USING (driver_id) WHERE fare > 40.00 AND status = 'cancelled';

-- history-as-of:
SELECT trip_id, level FROM trips t JOIN driver_history h ON t.driver_id = h.driver_id
  AND started_at >= valid_from AND started_at < coalesce(valid_to, TIMESTAMP '9999-12-31 00:00:00');

-- history-all-versions:
SELECT trip_id, level FROM trips LEFT JOIN driver_history USING (driver_id);

-- history-changes:
SELECT d.licence, h.level FROM (SELECT * FROM drivers WHERE rating >= 4.5) d
FULL JOIN (SELECT * FROM driver_history WHERE valid_to IS NULL AND level <> 'blue') h ON d.driver_id = h.driver_id;

-- rate-as-of:
SELECT amount * rate FROM payments p JOIN fx_rates x ON p.currency = x.currency AND paid_at >= valid_from AND paid_at < valid_to;

-- campaign-periods:
SELECT trip_id, campaign_id FROM trips t JOIN campaigns c ON started_at BETWEEN starts_at AND ends_at WHERE t.status = 'no_show';

-- sessions:
WITH gaps AS (
  SELECT rider_id, occurred_at, CASE WHEN unix_timestamp(occurred_at) - unix_timestamp(lag(occurred_at)
    OVER (PARTITION BY rider_id ORDER BY occurred_at)) < 1800 THEN 0 ELSE 1 END AS opens FROM app_events),
numbered AS (SELECT *, sum(opens) OVER (PARTITION BY rider_id ORDER BY occurred_at) AS session_no FROM gaps),
sessions AS (SELECT rider_id, session_no, count(*) AS events FROM numbered GROUP BY 1, 2)
SELECT plan, events FROM sessions JOIN riders USING (rider_id);

-- events-before-trip:
SELECT trip_id, event_id FROM trips t JOIN app_events e
  ON t.rider_id = e.rider_id AND occurred_at BETWEEN started_at - INTERVAL 10 MINUTES AND started_at;

-- latest-payment:
WITH ranked AS (SELECT *, row_number() OVER (PARTITION BY rider_id ORDER BY paid_at DESC, payment_id) AS rn FROM payments)
SELECT /*+ BROADCAST(p) */ t.trip_id, p.method, p.amount FROM trips t JOIN (SELECT * FROM ranked WHERE rn = 1) p USING (rider_id);

-- top-three-per-zone:
WITH ranked AS (SELECT trip_id, row_number() OVER (PARTITION BY zone_id ORDER BY fare DESC, trip_id) AS place FROM trips)
SELECT method, place FROM payments JOIN (SELECT * FROM ranked WHERE place <= 3) t USING (trip_id);

-- exploded-campaigns:
SELECT trip_id, campaign_id FROM trips JOIN (SELECT campaign_id, explode(zone_ids) AS zone_id FROM campaigns) c USING (zone_id);

-- exploded-experiments:
SELECT /*+ BROADCAST(x) */ plan, experiment FROM riders JOIN (SELECT rider_id, explode(experiments) AS experiment FROM app_events) x USING (rider_id);

-- exploded-map:
SELECT city_name, k, v FROM (SELECT home_city_id, k, v FROM riders LATERAL VIEW OUTER explode(preferences) e AS k, v) r JOIN cities ON city_id = home_city_id;

-- array-as-condition:
SELECT zone_name, campaign_id FROM zones JOIN campaigns ON array_contains(zone_ids, zone_id);

-- pivot:
WITH spend AS (SELECT * FROM (SELECT rider_id, method, amount FROM payments) PIVOT (sum(amount) FOR method IN ('card', 'cash', 'wallet')))
SELECT /*+ BROADCAST(spend) */ email, card, cash, wallet FROM riders JOIN spend USING (rider_id);

-- rollup:
SELECT zone_name, status, total FROM zones JOIN (SELECT city_id, status, sum(fare) AS total FROM trips GROUP BY ROLLUP (city_id, status)) s USING (city_id);

-- correlated-total:
SELECT trip_id FROM trips t WHERE fare > (SELECT 2 * avg(fare) FROM trips o WHERE o.city_id = t.city_id);

-- scalar-subquery-filter:
SELECT payment_id, email FROM payments JOIN riders USING (rider_id) WHERE amount > (SELECT 3 * avg(fare) FROM trips);

-- lateral-totals:
SELECT licence, n FROM drivers d, LATERAL (SELECT count(*) AS n FROM trips t WHERE t.driver_id = d.driver_id AND status = 'disputed') s;

-- exists-under-or:
SELECT email FROM riders r WHERE plan = 'business' OR EXISTS (SELECT 1 FROM payments p WHERE p.rider_id = r.rider_id AND method = 'voucher');

-- unpaid-trips:
SELECT trip_id FROM trips t WHERE NOT EXISTS (SELECT 1 FROM payments p WHERE p.trip_id = t.trip_id);

-- not-in:
SELECT licence FROM drivers WHERE driver_id NOT IN (SELECT driver_id FROM trips WHERE status = 'no_show');

-- intersect:
SELECT rider_id FROM trips WHERE status = 'cancelled' INTERSECT SELECT rider_id FROM app_events WHERE event_name = 'rate';

-- except:
SELECT rider_id, home_city_id FROM riders EXCEPT SELECT rider_id, city_id FROM trips;

-- activity-union:
WITH activity AS (SELECT rider_id, started_at AS at FROM trips UNION ALL SELECT rider_id, occurred_at FROM app_events WHERE event_name = 'book')
SELECT /*+ BROADCAST(activity) */ email, at FROM riders JOIN activity USING (rider_id);

-- date-spine:
WITH spine AS (SELECT explode(sequence(DATE '2024-02-01', DATE '2024-05-31')) AS trip_date),
daily AS (SELECT city_id, trip_date, count(*) AS n FROM trips GROUP BY 1, 2)
SELECT city_name, trip_date, coalesce(n, 0) FROM spine CROSS JOIN cities LEFT JOIN daily USING (city_id, trip_date);

-- drivers-to-date:
SELECT date_day, driver_id FROM drivers JOIN dates ON joined_on <= date_day WHERE is_holiday;

-- bucketed-join:
SELECT /*+ MERGE(r) */ email, amount FROM riders r JOIN payments USING (rider_id) WHERE method = 'cash';

-- one-week:
SELECT /*+ BROADCAST(t) */ * FROM payments JOIN trips t USING (trip_id) WHERE trip_date BETWEEN DATE '2024-04-20' AND DATE '2024-04-26';

-- dynamic-pruning:
SELECT fare FROM trips JOIN dates ON trip_date = date_day WHERE fiscal_week = 'W7';

-- same-day-and-city:
SELECT trip_id, campaign_id FROM trips t JOIN campaigns c ON t.city_id = c.city_id AND trip_date = to_date(starts_at);

-- nested-key:
SELECT zone_name, event_id FROM app_events e JOIN zones z ON e.context.geo.zone_id = z.zone_id WHERE e.context.os = 'ios';

-- map-filter:
SELECT event_id, email FROM app_events JOIN riders USING (rider_id) WHERE properties['screen'] = 'promo';

-- point-in-box:
SELECT trip_id, zone_name FROM trips JOIN zones ON pickup.lat >= bounds.south AND pickup.lat < bounds.north
  AND pickup.lon >= bounds.west AND pickup.lon < bounds.east WHERE status = 'disputed';

-- fare-tiers:
SELECT trip_id, tier_name FROM trips JOIN fare_tiers ON fare >= from_fare AND fare < to_fare;

-- shared-devices:
SELECT /*+ BROADCAST(b) */ a.email, b.email AS other FROM riders a JOIN riders b ON a.device_id = b.device_id AND a.rider_id < b.rider_id;

-- nested-values-broadcast:
SELECT /*+ BROADCAST(e) */ plan, e.* FROM riders JOIN app_events e USING (rider_id) WHERE event_name = 'search';

-- sparse-key-broadcast:
SELECT /*+ BROADCAST(b) */ a.amount, b.paid_at, b.currency FROM payments a JOIN payments b ON a.payment_id = b.payment_id + 1000003;

-- dimension-used-twice:
SELECT /*+ MERGE(r) */ a.city_name, b.city_name AS home FROM trips t JOIN riders r USING (rider_id)
JOIN cities a ON a.city_id = t.city_id JOIN cities b ON b.city_id = r.home_city_id WHERE a.city_id <> b.city_id;

-- odd-names:
SELECT f.`Fare (USD)`, f.`Ticket #`, t.fare FROM partner_feed f JOIN trips t ON f.`Trip ID` = t.trip_id WHERE f.`größe` = 'groß' AND f.`2024 total` < 500;

-- odd-names-by-text:
SELECT f.`city.id`, licence FROM partner_feed f JOIN drivers d ON lower(trim(f.`Driver, full name`)) = lower(d.full_name);

-- odd-literals:
SELECT trip_id FROM trips JOIN zones USING (zone_id) WHERE zone_name IN ('Zone no. 1', 'Zone no. 50', 'Zone (old), no. 2') OR zone_name LIKE '%no. 10_';
