SELECT /*+ BROADCAST(customers) */ region_name, max(signup_day) AS latest
FROM regions LEFT JOIN customers ON customers.region_id > regions.region_id
GROUP BY region_name;
