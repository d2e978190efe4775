SELECT * FROM customers WHERE NOT EXISTS (SELECT 1 FROM orders WHERE customers.customer_id = orders.customer_id);
