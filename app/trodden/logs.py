"""Logging. Remembered text never reaches a log, so a failure is logged by its type and place, never its message."""

import logging
import sys
import traceback
from contextlib import suppress
from pathlib import Path

import structlog


class _Logger(structlog.PrintLogger):
    """A log that cannot be written, as on a full disk, must not end the work that it tells of."""

    def msg(self, message: str) -> None:
        with suppress(OSError):
            super().msg(message)

    info = warning = error = critical = msg


def configure_logs() -> None:
    renderer = structlog.dev.ConsoleRenderer() if sys.stderr.isatty() else structlog.processors.JSONRenderer()
    logger = _Logger(sys.stderr)
    structlog.configure(
        processors=[
            structlog.contextvars.merge_contextvars,
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper(fmt="iso"),
            renderer,
        ],
        wrapper_class=structlog.make_filtering_bound_logger(logging.INFO),
        logger_factory=lambda *_: logger,
    )


def log_failure(event: str, error: BaseException, **fields: object) -> None:
    frames = traceback.extract_tb(error.__traceback__)
    ours = [frame for frame in frames[:-1] if "trodden" in Path(frame.filename).parts] + frames[-1:]
    structlog.get_logger().error(
        event,
        error=type(error).__name__,
        sqlstate=getattr(getattr(error, "orig", error), "sqlstate", None),
        at=[f"{'/'.join(Path(frame.filename).parts[-2:])}:{frame.lineno}" for frame in ours],
        **fields,
    )
