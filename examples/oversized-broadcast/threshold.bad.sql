SET spark.sql.autoBroadcastJoinThreshold=4g;
SELECT order_id, email
FROM orders JOIN customers ON orders.customer_id = customers.customer_id;
