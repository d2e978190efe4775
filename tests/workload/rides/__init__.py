"""The workload of a made-up ride-hailing company: its tables, its queries and their true answers."""
