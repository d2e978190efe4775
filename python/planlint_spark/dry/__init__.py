"""Plans a job as production would, from a statistics file: nothing is read, run or written."""
