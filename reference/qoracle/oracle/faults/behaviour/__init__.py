"""What faults compute, written once for planners, batches, inference and vectors."""
