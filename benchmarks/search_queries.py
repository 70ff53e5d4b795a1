"""What the search benchmarks ask. A final `*` marks a word that is still being typed."""

QUERIES = {
    "one word": [
        "file",
        "value",
        "return",
        "error",
        "string",
        "default",
        "function",
        "data",
        "module",
        "object",
    ],
    "one rare word": [
        "semaphore",
        "palette",
        "checksum",
        "latitude",
        "gregorian",
        "mantissa",
        "heapify",
        "ligature",
    ],
    "two words": [
        "file name",
        "return value",
        "error message",
        "default encoding",
        "class method",
        "read data",
        "socket timeout",
        "string format",
    ],
    "question": [
        "how do I read a text file line by line?",
        "what happens when the connection times out during a request?",
        "why does the parser raise an error on empty input?",
        "which function returns the current working directory of a process?",
        "how can I convert a string to a date object?",
        "where is the default configuration stored for each user?",
    ],
    "prefix": ["con*", "str*", "pro*", "par*", "inst*"],
}


def typed(query: str) -> str:
    """As Pocketleaf gets it: a space ends the last word."""
    return query.removesuffix("*") if query.endswith("*") else f"{query} "
