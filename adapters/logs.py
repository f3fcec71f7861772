"""Structured logs on standard error: constant messages, with the particulars as fields."""

import logging
import sys
import traceback
from typing import Any

import structlog
from msgspec import json

LEVELS = {
    "debug": logging.DEBUG,
    "info": logging.INFO,
    "warn": logging.WARN,
    "error": logging.ERROR,
}


def configure_logs(level: str, encoder: str) -> None:
    """Send this program's logs, and the warnings of its libraries, to standard error."""
    renderer: Any = (
        structlog.processors.JSONRenderer(lambda event, **_: json.encode(event).decode())
        if encoder == "json"
        else structlog.dev.ConsoleRenderer(
            colors=sys.stderr.isatty(), event_key="msg", timestamp_key="ts"
        )
    )
    structlog.configure(
        processors=[
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper(fmt="iso", key="ts"),
            structlog.processors.EventRenamer("msg"),
            renderer,
        ],
        wrapper_class=structlog.make_filtering_bound_logger(LEVELS[level]),
        logger_factory=structlog.WriteLoggerFactory(sys.stderr),
        cache_logger_on_first_use=True,
    )
    logging.basicConfig(level=logging.WARNING, handlers=[_Libraries()], force=True)
    # It logs what it then raises, and the raised error gets a better message.
    logging.getLogger("kubernetes_asyncio").setLevel(logging.CRITICAL)


def whereabouts(error: BaseException) -> dict[str, Any]:
    """Log fields for an exception: its type and frames, but not its text, which may quote data."""
    frames = traceback.extract_tb(error.__traceback__)
    return {
        "exception": type(error).__name__,
        "frames": [f"{frame.filename}:{frame.lineno} {frame.name}" for frame in frames],
    }


class _Libraries(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        error = record.exc_info[1] if record.exc_info else None
        structlog.get_logger().warning(
            "a library reported a problem",
            library=record.name,
            report=record.getMessage(),
            **(whereabouts(error) if error else {}),
        )
