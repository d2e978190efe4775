# A web shop at production size.
version: 1
tables:
  shop.regions:
    rows: 50
    bytes: 2 KiB
    columns:
      region_id: {type: int, distinct: 50}
      region_name: {type: string, distinct: 50, avg_length: 9}
      continent: {type: string, distinct: 5, avg_length: 2}
  shop.promotions:
    rows: 200000
    bytes: 2 MiB
    columns:
      promo_id: {type: int, distinct: 200000}
      category: {type: string, distinct: 30, avg_length: 11}
      start_day: {type: date, distinct: 1800}
      end_day: {type: date, distinct: 1800}
      product_ids: {type: array<bigint>, avg_elements: 5}
  shop.products:
    rows: 200000
    bytes: 8 MiB
    columns:
      product_id: {type: bigint, distinct: 200000}
      category: {type: string, distinct: 30, avg_length: 11}
      brand: {type: string, distinct: 300, avg_length: 9}
      price: {type: double, distinct: 20000}
      title: {type: string, distinct: 200000, avg_length: 40}
  shop.customers:
    rows: 100000000
    bytes: 4 GiB
    columns:
      customer_id: {type: bigint, distinct: 100000000}
      email: {type: string, distinct: 100000000, avg_length: 24}
      phone: {type: string, distinct: 60000000, avg_length: 11}
      region_id: {type: int, distinct: 50}
      segment: {type: string, distinct: 4, avg_length: 7}
      signup_day: {type: date, distinct: 1826}
  shop.orders:
    rows: 2000000000
    bytes: 50 GiB
    columns:
      order_id: {type: bigint, distinct: 2000000000}
      customer_id: {type: bigint, distinct: 100000000}
      region_id: {type: int, distinct: 50}
      order_day: {type: date, distinct: 1826}
      status: {type: string, distinct: 3, avg_length: 4}
      amount: {type: double, distinct: 100000}
      store_id: {type: bigint, distinct: 2000000}
      carrier_id: {type: int, distinct: 5000}
  shop.order_items:
    rows: 6000000000
    bytes: 60 GiB
    columns:
      order_id: {type: bigint, distinct: 2000000000}
      product_id: {type: bigint, distinct: 200000}
      quantity: {type: int, distinct: 10}
  shop.events:
    rows: 10000000000
    bytes: 200 GiB
    columns:
      event_id: {type: bigint, distinct: 10000000000}
      customer_id: {type: bigint, distinct: 100000000}
      ip: {type: bigint, distinct: 1000000000}
      event_day: {type: date, distinct: 90}
      kind: {type: string, distinct: 4, avg_length: 4}
  shop.ip_ranges:
    rows: 3000000
    bytes: 40 MiB
    columns:
      ip_from: {type: bigint, distinct: 3000000}
      ip_to: {type: bigint, distinct: 3000000}
      country: {type: string, distinct: 200, avg_length: 3}
  shop.carriers:
    rows: 5000
    bytes: 200 MiB  # In many tiny files.
    columns:
      carrier_id: {type: int, distinct: 5000}
      carrier: {type: string, distinct: 5000, avg_length: 12}
  shop.stores:
    rows: 2000000
    bytes: 9 MiB
    columns:
      store_id: {type: bigint, distinct: 2000000}
      region_id: {type: int, distinct: 50}
      address: {type: string, distinct: 2000000, avg_length: 24}
