SELECT a.promo_id, b.promo_id AS other
FROM promotions a JOIN promotions b ON a.start_day <= b.end_day AND b.start_day <= a.end_day;
