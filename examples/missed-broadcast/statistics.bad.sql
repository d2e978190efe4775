-- Spark goes by the size of the files, which is far above that of the rows.
SELECT order_id, carrier
FROM orders JOIN carriers ON orders.carrier_id = carriers.carrier_id;
