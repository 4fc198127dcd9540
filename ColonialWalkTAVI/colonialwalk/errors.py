"""The two ways in which a job ends without a result. Messages are written for the user."""


class InputError(ValueError):
    """A scan, model, label file or folder cannot be used. The command exits with status 2."""


class NoResultError(RuntimeError):
    """The scan was read, but no trustworthy result exists. The command exits with status 3."""
