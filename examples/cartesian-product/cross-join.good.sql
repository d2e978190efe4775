-- One side is aggregated down to a row first.
SELECT DISTINCT order_id, amount - highest AS above
FROM orders CROSS JOIN (SELECT max(price) AS highest FROM products);
