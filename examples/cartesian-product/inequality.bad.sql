SELECT count(*) AS pairs FROM orders JOIN customers ON signup_day <= order_day;
