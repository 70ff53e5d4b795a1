"""Finding entries by word and by meaning. `docs/search.md` tells how the files work together."""
