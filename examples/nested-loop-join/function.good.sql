SELECT customer_id, product_id
FROM customers JOIN products
  ON lower(phone) = lower(title) AND (levenshtein(lower(customers.phone), lower(products.title)) = 0);
