SELECT /*+ BROADCAST(customers) */ order_id, first_signup
FROM orders
JOIN (SELECT region_id, min(signup_day) AS first_signup FROM customers GROUP BY region_id) customers
  ON orders.region_id = customers.region_id;
