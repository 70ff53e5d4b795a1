from benchmarks import known_items

# First, and in the top five. The library differs a little from one installation to the next.
FLOORS = {
    "file name": (0.98, 1),
    "name without its ending": (0.95, 0.98),
    "path": (0.98, 1),
    "identifier": (0.85, 0.97),
    "identifier, unfinished": (0.8, 0.95),
    "identifier as words": (0.55, 0.8),
    "four words of a sentence": (0.8, 0.93),
    "four words, one with a typo": (0.78, 0.9),
}


def test_known_items_are_found_in_real_code_and_documentation(tmp_path):
    shares = known_items.shares(tmp_path / "index")

    for kind, (first, top) in FLOORS.items():
        assert shares[kind][0] >= first, kind
        assert shares[kind][1] >= top, kind
