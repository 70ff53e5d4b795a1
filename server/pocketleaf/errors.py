"""These errors are meant for people. Each message names the cause and, where there is one, the fix."""


class PocketleafError(Exception):
    """The command line prints it as one line; the web turns it into a page or JSON."""


class BadInput(PocketleafError):
    """A request, an argument or a setting is wrong."""


class NotFound(PocketleafError):
    """It does not exist, or the caller may not know that it does."""


class Refused(PocketleafError):
    """It exists, but Pocketleaf will not or may not open it."""


class Conflict(PocketleafError):
    """What a write meant to replace is not what is there. Nothing was changed."""


class NoSpace(PocketleafError):
    """A disk or a quota is full. Nothing was changed."""


class Unreadable(PocketleafError):
    """A file's content is damaged, or past a stated limit."""


class Offline(PocketleafError):
    """A source did not answer. Nothing follows from this about its files."""


class Rebuilding(PocketleafError):
    """A cache is missing or damaged, and is being made again."""


class SignInNeeded(PocketleafError):
    """The caller is not known."""


class TooManyAttempts(PocketleafError):
    """The caller has to wait before trying again."""
