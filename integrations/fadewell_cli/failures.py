"""From an error to one line on stderr and an exit code."""


from fadewell_cli.terminal import warn

PROBLEMS = 1
BAD_INPUT = 2
CLOSED_PIPE = 141  # What a shell reports for SIGPIPE.


def explain(error: Exception) -> int:
    """Print the error and return its code. Any error but ours or the system's is a bug."""
    import fadewell

    codes: dict[type[Exception], int] = {
        fadewell.InvalidInputError: BAD_INPUT,
        fadewell.NotFoundError: 3,
        fadewell.ConfigError: 4,
        fadewell.ModelError: 5,
        fadewell.StorageError: 6,
        OSError: 6,
        fadewell.MissingExtraError: 7,
        fadewell.FadewellError: PROBLEMS,
    }
    for kind, code in codes.items():
        if isinstance(error, kind):
            warn(f"fadewell: {error}")
            return code
    raise error
