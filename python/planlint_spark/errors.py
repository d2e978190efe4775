"""What planlint_spark tells its user."""

import sys


class PlanlintError(Exception):
    """planlint could not do its job. The message gives the cause and the way out."""


def say(message: str) -> None:
    print(f"planlint: {message}", file=sys.stderr)
