SELECT * FROM events
WHERE (customer_id, event_day) NOT IN (SELECT customer_id, order_day FROM orders);
