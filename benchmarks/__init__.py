"""Speed, memory and accuracy, each measured against a peer in the same run. See docs/benchmarks.md."""
