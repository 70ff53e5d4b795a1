"""Diaries and reflections, by people and by agents."""
