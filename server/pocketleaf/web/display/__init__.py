"""How times, sizes, kinds and icons are worded and drawn."""
