SET spark.sql.autoBroadcastJoinThreshold=-1;
SELECT order_id, region_name
FROM orders JOIN regions ON orders.region_id = regions.region_id;
