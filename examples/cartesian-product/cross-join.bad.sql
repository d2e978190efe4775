-- Each order is paired with every product, only to compare it with the highest price.
SELECT order_id, amount - max(price) AS above
FROM orders CROSS JOIN products
GROUP BY order_id, amount;
