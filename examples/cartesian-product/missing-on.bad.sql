-- The ON was forgotten.
SELECT * FROM orders JOIN customers;
