SET spark.sql.autoBroadcastJoinThreshold=-1;
SELECT /*+ BROADCAST(customers) */ order_id, email
FROM orders JOIN customers ON orders.customer_id = customers.customer_id;
