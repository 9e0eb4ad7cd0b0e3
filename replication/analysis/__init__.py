"""From records to numbers: metrics, predictions, results, statistics, rankings and verification."""
