"""These packages deal with what agents remember: its review, its recall and its health."""
