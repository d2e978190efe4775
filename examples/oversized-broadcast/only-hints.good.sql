SET spark.sql.autoBroadcastJoinThreshold=-1;
SET spark.sql.optimizer.runtime.bloomFilter.enabled=true;
SELECT order_id, email
FROM orders JOIN customers ON orders.customer_id = customers.customer_id;
