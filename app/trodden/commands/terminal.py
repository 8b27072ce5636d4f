"""A command's lines of progress, and the signals that end it."""

import signal
from collections.abc import Callable

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


def say(line: str) -> None:
    # Flushed, because a pipe would otherwise hold the line back for as long as the service runs.
    print(line, flush=True)


def on_signal(action: Callable[[], object]) -> None:
    for number in STOP_SIGNALS:
        signal.signal(number, lambda *_: action())


def interrupt_on_signal() -> None:
    """Make a first Ctrl-C or SIGTERM unwind the command, and a second end it at once."""

    def interrupt() -> None:
        for number in STOP_SIGNALS:
            signal.signal(number, signal.SIG_DFL)
        raise KeyboardInterrupt

    on_signal(interrupt)
