"""A capture is a quick note, diary line, memory or photo, which goes to its usual place."""
