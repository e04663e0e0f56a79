"""The values that all metrics share: Cases, Verdicts, Metric and Result; and the statistics on them."""
