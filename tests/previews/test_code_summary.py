import pytest

from pocketleaf.filetypes.code import summarise


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ('"""Waters the beds,\nat dawn."""\nimport os\n', "Waters the beds, at dawn."),
        ("#!/bin/sh\n# Backs up the notes.\nset -eu\nrsync a b\n", "Backs up the notes."),
        ("/*\n * Copyright 2020\n */\n#include <a.h>\n\nint main(void)\n{\n", "int main(void)"),
        ("from a import (\n    b,\n)\nT = 1\n\nclass Pump:\n    on = 1\n", "class Pump"),
        ("[pump]\non = 1\nrate = 2\n", "[pump] · on = 1"),
        ("'use strict'\nconst a = require('a')\n\n/** Sows. */\nfunction sow () {\n", "Sows."),
        ("import os\nimport re\n", "import os"),
        ("", ""),
    ],
)
def test_code_is_summarised_by_its_first_line_that_says_something(code, expected):
    assert summarise(code) == expected
