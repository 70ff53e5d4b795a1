"""Finding entries by word and by meaning. `docs/search.md` tells how the files work together."""

import warnings

# Whoosh predates these warnings, and raises them when an install has left it to be compiled on first use.
warnings.filterwarnings("ignore", category=SyntaxWarning, module=".*whoosh")
