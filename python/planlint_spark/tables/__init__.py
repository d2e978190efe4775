"""Statistics and samples of real tables, collected on the Spark that can read them."""
