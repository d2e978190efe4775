SELECT /*+ BROADCAST(customers) */ order_id, phone
FROM orders JOIN customers ON orders.customer_id = customers.customer_id
WHERE email = 'ann@shop';
