"""`pocketleaf doctor`."""

from argparse import Namespace

from pocketleaf.cli.arguments import settings_of
from pocketleaf.library.doctor import Severity, examine


def run(given: Namespace) -> int:
    problems = 0
    for finding in examine(settings_of(given)):
        print(f"{finding.severity:<5} {finding.subject}: {finding.text}", flush=True)
        problems += finding.severity is Severity.FIX
    print(f"\n{problems or 'Nothing'} to fix.")
    return int(problems > 0)
