SELECT order_id, promo_id
FROM order_items JOIN promotions ON array_contains(product_ids, product_id);
