"""Runs the `pocketleaf` command without two costs that hundreds of test servers would each pay again.

Passwords get Argon2's cheapest hash, and compiled templates are shared through a folder.
"""

import os
import sys
from functools import partial

import argon2
import jinja2

from pocketleaf.cli import main

argon2.PasswordHasher = partial(argon2.PasswordHasher, time_cost=1, memory_cost=8, parallelism=1)
compiled = jinja2.FileSystemBytecodeCache(os.environ["COMPILED_TEMPLATES"])
jinja2.Environment = partial(jinja2.Environment, bytecode_cache=compiled)
sys.exit(main())
