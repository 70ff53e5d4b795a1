"""Quick capture: a note, a line in the diary, a memory or photos, each to its usual place."""
