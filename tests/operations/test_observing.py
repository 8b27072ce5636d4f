"""Metrics, traces, overload and retention."""

import gzip
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from prometheus_client.parser import text_string_to_metric_families

from tests.support.client import Client, new_person
from tests.support.replica import ADMIN_KEY
from trodden.api import requests
from trodden.domain.ids import user_id_of
from trodden.telemetry import exported_traces


def samples(replica):
    text = Client(replica.url, ADMIN_KEY).http.get("/metrics").text
    families = text_string_to_metric_families(text)
    return text, {(one.name, *sorted(one.labels.values())): one.value for family in families for one in family.samples}


def test_metrics_show_latency_and_the_queue_and_name_nobody(idle_replica):
    person = new_person(idle_replica.url)
    idle_replica.work()
    turn = person.turn("The kayak is in the shed.", wait=False)
    _, before = samples(idle_replica)
    assert before["trodden_work", "index", "pending"] == before["trodden_jobs_due", "index"] == 1
    assert before["trodden_job_age_seconds", "index"] > 0
    person.resolve("kayak")
    person.memory(turn)
    text, after = samples(idle_replica)
    for series in [
        ("trodden_resolve_seconds_count", "L2"),
        ("trodden_stage_seconds_count", "rank"),
        ("trodden_request_seconds_count", "200", "GET /v1/memories/{id}"),
    ]:
        assert after[series] == before.get(series, 0) + 1
    assert not any(private in text for private in (turn, person.handle, "kayak"))


def test_a_trace_continues_the_callers_and_holds_no_content(person, monkeypatch):
    bodies = []

    class Collector(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            bodies.append(gzip.decompress(body) if self.headers["Content-Encoding"] == "gzip" else body)
            self.send_response(200)
            self.send_header("Content-Length", "0")
            self.end_headers()

    trace_id = "0af7651916cd43dd8448eb211c80319c"
    with ThreadingHTTPServer(("127.0.0.1", 0), Collector) as collector:
        threading.Thread(target=collector.serve_forever, daemon=True).start()
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", f"http://127.0.0.1:{collector.server_port}")
        with exported_traces():
            parent = {"traceparent": f"00-{trace_id}-b7ad6b7169203331-01"}
            reply = person.http.get("/v1/memories", params={"q": "zeppelin"}, headers=parent)
            person.turn("The zeppelin is in the hangar.")
            person.remember("So is the tow bar.")
        collector.shutdown()
    exports = [ExportTraceServiceRequest.FromString(body) for body in bodies]
    spans = [span for one in exports for of in one.resource_spans for scope in of.scope_spans for span in scope.spans]
    [listing] = [span for span in spans if span.trace_id.hex() == trace_id]
    assert listing.name == "GET /v1/memories" and reply.headers["X-Request-Id"] in str(listing.attributes)
    assert "job index" in {span.name for span in spans}
    assert b"zeppelin" not in b"".join(bodies)


def test_too_many_requests_or_body_bytes_in_hand_is_503_and_passes(person, monkeypatch):
    for bound, limit in (("MOST_REQUESTS", 0), ("MOST_BODY_BYTES", 10)):
        with monkeypatch.context() as patch:
            patch.setattr(requests, bound, limit)
            reply = person.http.post("/v1/remember", json={"text": "The kayak is in the shed."})
            assert (reply.status_code, reply.headers["Retry-After"]) == (503, "1")
            assert person.http.get("/healthz").status_code == 200
    assert person.memories() == [] and person.turn("The kayak is in the shed.")


def test_old_recalls_are_removed_and_memories_are_not(idle_replica):
    person = new_person(idle_replica.url)
    person.turn("The kayak is in the shed.", wait=False)
    old, new = (person.resolve(query)["recall_id"] for query in ("kayak", "shed"))
    person.get(f"/v1/recalls/{new}")
    idle_replica.sql("UPDATE recalls SET created_at = now() - interval '91 days' WHERE id = $1", old)
    idle_replica.sql("UPDATE jobs SET due_at = now() WHERE user_id = $1", user_id_of(person.handle))
    idle_replica.work()
    assert [person.http.get(f"/v1/recalls/{one}").status_code for one in (old, new)] == [404, 200]
    assert person.found("kayak")
