"""`trodden serve --workers`."""

import http.client
import json
import re
import socket
from contextlib import closing
from pathlib import Path

import psutil

from tests.start.harness import TRODDEN, alive, free_port
from tests.support.client import eventually


class Line:
    """One connection, and so one of the processes."""

    def __init__(self, port):
        self.http = http.client.HTTPConnection("127.0.0.1", port, timeout=120)
        self.call("GET", "/healthz", "")

    def call(self, method, path, key, body=None):
        self.http.request(method, path, body and json.dumps(body), {"Authorization": f"Bearer {key}"})
        reply = self.http.getresponse()
        return reply.status, reply.read().decode()

    def reaches(self, process):
        return any(link.raddr == self.http.sock.getsockname() for link in process.net_connections())


def answering(serve):
    return [child for child in alive(psutil.Process(serve.process.pid).children()) if "answer" in child.cmdline()]


def line_to(process, port):
    return eventually(lambda: (line := Line(port)).reaches(process) and line)


def metric(line, key, pattern):
    return float(re.search(rf"^{pattern} (\S+)$", line.call("GET", "/metrics", key)[1], re.MULTILINE)[1])


def refused(port):
    with closing(socket.socket()) as probe:
        return probe.connect_ex(("127.0.0.1", port)) != 0


def test_several_processes_act_as_one_are_replaced_and_drain(launch, tmp_path):
    port = free_port()
    serve = launch(*TRODDEN, "serve", "--port", port, "--workers", 2, "--no-worker")
    ticket = serve.line(r"#ticket=(\S+)\n")
    key = (tmp_path / "data" / "run" / f"port-{port}.key").read_text()
    first, second = answering(serve)
    one, other = line_to(first, port), line_to(second, port)

    # The local key, the link and its session are the same on both, and the link works once between them.
    assert one.call("POST", "/v1/remember", key, {"fact": {"text": "The wifi is called Heron."}})[0] < 300
    session = json.loads(one.call("POST", "/ui/session", ticket)[1])["key"]
    assert other.call("POST", "/ui/session", ticket)[0] == 401
    question, held = {"query": "What is the wifi called?"}, []
    for line in (one, other):
        assert "Heron" in line.call("POST", "/v1/resolve", session, question)[1]
        held.append(metric(one, key, "trodden_index_bytes"))
    assert held[1] == 2 * held[0] > 0
    other.call("DELETE", "/ui/session", session)
    assert one.call("GET", "/v1/me", session)[0] == 401

    # One that dies is replaced. What it counted stays, and what it held does not.
    first.kill()
    [third] = eventually(lambda: [each for each in answering(serve) if each not in (first, second)])
    new = line_to(third, port)
    assert metric(new, key, r'trodden_request_seconds_count\{route="POST /v1/resolve",status="200"\}') == 2
    assert metric(new, key, "trodden_index_bytes") == held[0]

    # SIGTERM closes the port, and each finishes the request that it has begun.
    body, everyone, shared = json.dumps(question).encode(), serve.family(), Path(third.cmdline()[-1])
    for line in (other, new):
        line.http.putrequest("POST", "/v1/resolve")
        for header in (("Authorization", f"Bearer {key}"), ("Content-Length", len(body)), ("Expect", "100-continue")):
            line.http.putheader(*header)
        line.http.endheaders()
        assert b"100 Continue" in line.http.sock.recv(100)
    serve.process.terminate()
    eventually(lambda: refused(port))
    for line in (other, new):
        line.http.send(body)
        assert b"Heron" in line.http.getresponse().read()
    assert serve.process.wait(120) == 0
    eventually(lambda: not alive(everyone))
    assert not shared.exists() and "Traceback" not in serve.output
