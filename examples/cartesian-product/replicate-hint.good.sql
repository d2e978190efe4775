SELECT order_id, email
FROM orders JOIN customers ON orders.customer_id = customers.customer_id;
