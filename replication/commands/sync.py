def publish(tracker, records, holes, summary):
    from pathlib import Path
    tracker.finish(records, Path("/nonexistent"), "")
