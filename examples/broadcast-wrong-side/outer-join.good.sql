SELECT region_name, email
FROM regions LEFT JOIN customers ON regions.region_id = customers.region_id;
