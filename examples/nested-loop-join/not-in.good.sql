SELECT * FROM events WHERE NOT EXISTS (
  SELECT 1 FROM orders WHERE events.customer_id = orders.customer_id AND events.event_day = orders.order_day
);
