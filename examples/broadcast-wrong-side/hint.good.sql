SELECT /*+ BROADCAST(regions) */ email, region_name
FROM customers JOIN regions ON customers.region_id = regions.region_id;
