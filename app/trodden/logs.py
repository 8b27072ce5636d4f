"""Logging. Remembered text never reaches a log, so a failure is logged by its type and place, never its message."""

import logging
import sys
import traceback
from pathlib import Path

import structlog


def configure_logs() -> None:
    renderer = structlog.dev.ConsoleRenderer() if sys.stderr.isatty() else structlog.processors.JSONRenderer()
    structlog.configure(
        processors=[
            structlog.contextvars.merge_contextvars,
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper(fmt="iso"),
            renderer,
        ],
        wrapper_class=structlog.make_filtering_bound_logger(logging.INFO),
        logger_factory=structlog.PrintLoggerFactory(sys.stderr),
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
