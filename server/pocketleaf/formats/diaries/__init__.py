"""These formats read diaries and reflections, by people and by agents."""
