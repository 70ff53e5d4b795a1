"""This package tells people what waits for them, by Web Push or through Apprise, if they ask it to."""
