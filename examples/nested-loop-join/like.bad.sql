-- Addresses of the form title@shop.
SELECT customer_id, product_id
FROM customers JOIN products ON email LIKE concat(title, '@%');
