SELECT event_id, country
FROM events LEFT JOIN ip_ranges ON ip >= ip_from AND ip <= ip_to;
