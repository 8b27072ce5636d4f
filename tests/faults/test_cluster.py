"""The faults benchmark, once through each kind of fault. Its processes are then stopped as an orchestrator would."""

import asyncio
import signal
import socket
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from benchmarks.deployment import ADMIN_KEY
from benchmarks.faults.cluster import running_cluster
from benchmarks.faults.ledger import Ledger
from benchmarks.faults.trial import open_trial
from tests.start.harness import PATIENCE_S, sql
from tests.support.client import Client, eventually
from trodden.api.requests import Requests


@pytest.fixture(scope="module")
def cluster():
    with running_cluster() as running:
        yield running


async def test_the_ledger_is_kept_through_every_kind_of_fault_and_would_show_a_breach(cluster):
    async with open_trial(cluster, users=2, seed=1) as trial:
        await trial.suffer(10, length=0.25)
        await trial.wait_for_jobs()
        await trial.audit()
        trial.read_logs()
        ledger = trial.ledger
        assert ledger.breaches == []
        assert ledger.counts["connections refused"] and ledger.counts["questions about something hidden"]

        # Behind the ledger's back.
        first, second = trial.accounts
        own = [item for item in ledger.items.values() if item.user == first.user and item.state == "active"]
        await first.person.call("POST", "/v1/delete", {"ids": [own[0].id]})
        await first.person.call("POST", "/v1/remember", {"text": f"Again: {own[1].word}.", "extract": False})
        await second.person.call("POST", "/v1/remember", {"text": f"Theirs: {own[2].word}.", "extract": False})
        ledger.acknowledge(own[3], "revoked")
        await trial.audit()
        assert {kind for kind, _ in ledger.breaches} == {"lost", "doubled", "shown to another", "served when hidden"}


def test_a_change_under_way_excuses_either_reply():
    ledger = Ledger()
    item, sent_at = ledger.new_item("ana", "fact"), ledger.now()
    ledger.acknowledge(item, "deleted")
    ledger.check_served("ana", sent_at, item.word)
    assert ledger.breaches == []
    ledger.check_served("ana", ledger.now(), item.word)
    assert [kind for kind, _ in ledger.breaches] == ["served when hidden"]


async def test_a_request_that_outlasts_the_grace_is_told_to_try_again():
    async def endless(*_):
        asyncio.current_task().cancel()  # as the server does when the grace is over
        await asyncio.Event().wait()

    async with httpx.AsyncClient(transport=httpx.ASGITransport(Requests(endless))) as client:
        reply = await client.get("http://replica/v1/export")
    assert (reply.status_code, "Retry-After" in reply.headers) == (503, True)


def test_sigterm_answers_the_requests_and_finishes_the_jobs_in_hand(cluster):
    def refuses():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", int(cluster.urls[0].rpartition(":")[2]))) != 0

    client, calls = Client(cluster.urls[0], ADMIN_KEY), cluster.provider.failed_calls
    cluster.provider.fail("hang")
    with ThreadPoolExecutor(1) as thread:
        waiting = thread.submit(client.remember, "I keep the kayak in the shed.")
        eventually(lambda: cluster.provider.failed_calls > calls)
        stopping = [member.close(signal.SIGTERM) for member in cluster.members]
        eventually(refuses)
        assert waiting.result()["status"] == "pending"
    cluster.provider.mend()
    assert [process.wait(PATIENCE_S) for process in stopping] == [0] * 4
    assert sql(cluster.postgres.url, "SELECT 1 FROM memories WHERE text LIKE 'The user keeps the kayak%'")
    assert not sql(cluster.postgres.url, "SELECT 1 FROM jobs WHERE lease IS NOT NULL")
