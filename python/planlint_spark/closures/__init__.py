"""What a function carries to the executors, and where the job built it."""
