"""Metrics and traces. Their labels are routes, stages and tiers: never a user, an id or remembered text."""

import os
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext

from opentelemetry import propagate, trace
from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector

from trodden import __version__

_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5, 30)
REQUEST_SECONDS = Histogram("trodden_request_seconds", "Time to answer.", ["route", "status"], buckets=_SECONDS)
RESOLVE_SECONDS = Histogram("trodden_resolve_seconds", "Time to resolve, by tier.", ["tier"], buckets=_SECONDS)
STAGE_SECONDS = Histogram("trodden_stage_seconds", "Time in each stage of ranking.", ["stage"], buckets=_SECONDS)
COST_CENTS = Counter("trodden_cost_cents", "What resolving pointers has cost.")
INDEX_BYTES = Gauge("trodden_index_bytes", "What loaded indexes hold.", multiprocess_mode="livesum")
INDEX_LOADING = Gauge("trodden_index_loading", "Indexes that are loading, or wait to.", multiprocess_mode="livesum")
INDEX_LOADS = Counter("trodden_index_loads", "Indexes that were read from Postgres.")
METRICS_FOLDER = "PROMETHEUS_MULTIPROC_DIR"
"""The variable by which the client library is told, before it is imported, to keep its numbers in shared files."""

_tracers: list[trace.Tracer] = []


def measured() -> bytes:
    """The metrics above in Prometheus's format, summed over the processes of one `serve`."""
    if METRICS_FOLDER not in os.environ:
        return generate_latest()
    registry = CollectorRegistry()
    MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    return generate_latest(registry)


@contextmanager
def exported_traces() -> Iterator[None]:
    """Send spans by OTLP over HTTP, if the standard variables name a collector."""
    if not any(os.environ.get(f"OTEL_EXPORTER_OTLP{signal}_ENDPOINT") for signal in ("", "_TRACES")):
        yield
        return
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk.resources import Resource
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor

    # Kept to ourselves and not made global: libraries would trace through it too, with their arguments.
    provider = TracerProvider(
        resource=Resource.create({"service.name": os.environ.get("OTEL_SERVICE_NAME", "trodden")})
    )
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
    _tracers.append(provider.get_tracer("trodden", __version__))
    try:
        yield
    finally:
        _tracers.pop()
        provider.shutdown()


def is_tracing() -> bool:
    return bool(_tracers)


def span(name: str, headers: Mapping[str, str] | None = None) -> AbstractContextManager[trace.Span]:
    """With a request's `headers`, it continues the caller's trace. An exception's message is never recorded."""
    if not _tracers:
        return nullcontext(trace.INVALID_SPAN)
    return _tracers[-1].start_as_current_span(
        name,
        context=None if headers is None else propagate.extract(headers),
        kind=trace.SpanKind.INTERNAL if headers is None else trace.SpanKind.SERVER,
        record_exception=False,
        set_status_on_exception=False,
    )
