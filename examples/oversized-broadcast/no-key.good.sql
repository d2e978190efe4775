-- The large side is cut down first.
SELECT /*+ BROADCAST(customers) */ region_name, max(signup_day) AS latest
FROM regions
LEFT JOIN (SELECT region_id, max(signup_day) AS signup_day FROM customers GROUP BY region_id) customers
  ON customers.region_id > regions.region_id
GROUP BY region_name;
