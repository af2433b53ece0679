"""Accuracy and speed, measured through the public interface. docs/benchmarks.md has the results."""
