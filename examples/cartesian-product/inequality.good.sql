-- Each side is grouped by the compared column before the join.
SELECT sum(orders * customers) AS pairs
FROM (SELECT order_day, count(*) AS orders FROM orders GROUP BY order_day)
JOIN (SELECT signup_day, count(*) AS customers FROM customers GROUP BY signup_day) ON signup_day <= order_day;
