SELECT a.customer_id, b.customer_id AS other FROM customers a JOIN customers b ON a.email = b.email
UNION ALL
SELECT a.customer_id, b.customer_id FROM customers a JOIN customers b ON a.phone = b.phone
  AND (a.email = b.email) IS NOT TRUE;
