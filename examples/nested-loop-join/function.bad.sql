SELECT customer_id, product_id
FROM customers JOIN products ON levenshtein(lower(phone), lower(title)) = 0;
