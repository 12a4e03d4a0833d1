"""Re-run the failed jobs of runs that failed only on flakes."""
