"""The object store on a real S3 server, SeaweedFS, which is installed from conda-forge on first use."""

import json
import os
import subprocess
from contextlib import suppress

import httpx
import pytest

from tests.start.harness import free_port
from tests.support.client import eventually
from trodden.embedded.packages import install
from trodden.store.objects import ObjectsAway, open_objects

KEYS = {"accessKey": "trodden", "secretKey": "only-for-this-test"}


@pytest.fixture
def s3_url(tmp_path, monkeypatch):
    weed = install("seaweedfs", "SeaweedFS", [["seaweedfs >=4,<5"]], print) / "bin/weed"
    identity = {"name": "trodden", "credentials": [KEYS], "actions": ["Admin", "Read", "Write", "List"]}
    (tmp_path / "s3.json").write_text(json.dumps({"identities": [identity]}))
    ports = {
        f"{part}.port{kind}": free_port() for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")
    }
    flags = {
        "ip": "127.0.0.1",
        "dir": tmp_path,
        "master.peers": "none",
        "master.telemetry": "false",
        "master.volumeSizeLimitMB": 16,
        "volume.minFreeSpace": 0,
        "s3": "true",
        "s3.config": "s3.json",
        "s3.port.iceberg": 0,
        "s3.localSocket": "s3.sock",
        "filer.localSocket": "filer.sock",
        **ports,
    }
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    command = [weed, "server", *(f"-{name}={value}" for name, value in flags.items())]
    with (tmp_path / "log").open("w") as log, subprocess.Popen(command, cwd=tmp_path, stdout=log, stderr=log) as server:

        def has_bucket():
            assert server.poll() is None, (tmp_path / "log").read_text()
            with suppress(httpx.TransportError):
                http.get(f"http://127.0.0.1:{ports['s3.port']}/healthz")
                return http.post(f"http://127.0.0.1:{ports['filer.port']}/buckets/values/").is_success

        try:
            with httpx.Client(trust_env=False) as http:
                eventually(has_bucket)
            # With keys given, the client asks nobody else for any.
            monkeypatch.setenv("AWS_ACCESS_KEY_ID", KEYS["accessKey"])
            monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", KEYS["secretKey"])
            yield f"s3://values/trodden?endpoint=http://127.0.0.1:{ports['s3.port']}"
        finally:
            server.kill()


def test_values_and_blobs_move_to_s3_and_a_delete_clears_it(me, site, s3_url, monkeypatch):
    objects = open_objects(s3_url, None)
    monkeypatch.setattr(me.home.service.pointers, "objects", objects)
    text = "zeppelin".ljust(300_000)
    page, blob = me.page(site.put("/", text)), me.point("blob", {"text": f"kept {text}"})
    me.ask(page)
    eventually(lambda: me.work(["shelve"]) or not me.in_postgres())
    assert len(me.in_objects()) == 2
    answer = me.ask(page)
    assert (answer["tier"], answer["value"], len(site.seen)) == ("L3", text, 1)
    me.post("/v1/delete", ids=[page["id"]])
    assert len(me.in_objects()) == 1 and me.ask(blob)["value"] == f"kept {text}"
    me.post("/v1/delete", everything=True)
    assert me.in_objects() == [] and me.home.run(objects.get("no/such/object")) is None

    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong")
    with pytest.raises(ObjectsAway):
        me.home.run(open_objects(s3_url, None).put("a/b/c", b"refused"))
