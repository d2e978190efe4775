SELECT /*+ BROADCAST(carriers) */ order_id, carrier
FROM orders JOIN carriers ON orders.carrier_id = carriers.carrier_id;
