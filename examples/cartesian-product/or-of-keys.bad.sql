SELECT a.customer_id, b.customer_id AS other
FROM customers a JOIN customers b ON a.email = b.email OR a.phone = b.phone;
