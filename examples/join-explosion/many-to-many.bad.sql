-- Each order meets every customer of its region.
SELECT order_id, signup_day
FROM orders JOIN customers ON orders.region_id = customers.region_id;
