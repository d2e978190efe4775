-- A title holds no @ and no wildcard, so it must be the address's first part.
SELECT customer_id, product_id
FROM customers JOIN products
  ON substring_index(email, '@', 1) = title AND (customers.email LIKE concat(products.title, '@%'));
