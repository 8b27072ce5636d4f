"""Work and jobs that keep failing, or that take their worker with them."""

from contextlib import suppress

import pytest
from typer.testing import CliRunner

from tests.support.client import new_person
from trodden.commands import upkeep
from trodden.domain.ids import user_id_of
from trodden.service import indexing
from trodden.service.jobs import run_next_job, take_job
from trodden.store.work import FAILED_AFTER

KAYAK, POISON = "The kayak is in the shed.", "A poison pen letter."


class Death(BaseException):
    """Nothing catches it, so the job is left as a killed worker leaves it."""


@pytest.fixture
def person(fragile):
    fragile.work()
    return new_person(fragile.url)


@pytest.fixture
def failures(fragile, person, data_dir, monkeypatch):
    """Runs `trodden failures` for that person."""
    monkeypatch.setattr(upkeep, "interrupt_on_signal", lambda: None)
    monkeypatch.setattr("trodden.logs.configure_logs", lambda: None)
    settings = {
        "TRODDEN_DATABASE_URL": fragile.servers.database_url,
        "TRODDEN_REDIS_URL": fragile.servers.redis_url,
        "TRODDEN_DATA_DIR": str(data_dir),
    }

    def run(*options):
        words = ["failures", "--user", person.handle, *options]
        return CliRunner().invoke(upkeep.commands, words, env=settings, catch_exceptions=False).output

    return run


def poisoned(monkeypatch, error):
    """Gives the list of times that the poison was met."""
    analyse, met = indexing.analyse, []

    def fussy(memories, embedder):
        if any(memory.text == POISON for memory in memories):
            met.append(len(memories))
            raise error
        return analyse(memories, embedder)

    monkeypatch.setattr(indexing, "analyse", fussy)
    return met


def write_both(person):
    messages = [{"role": "user", "content": text} for text in (POISON, KAYAK)]
    person.remember(messages=messages, extract=False, wait=False)


def let_a_minute_pass(replica):
    replica.sql("UPDATE work SET retry_at = retry_at - interval '1 minute'")
    replica.sql(
        "UPDATE jobs SET due_at = now(), leased_until = leased_until - interval '1 minute' WHERE kind = 'index'"
    )


def test_failed_work_is_listed_with_its_cause_and_retried_on_demand(fragile, person, failures, monkeypatch):
    write_both(person)
    with monkeypatch.context() as patch:
        poisoned(patch, ValueError(POISON))
        for _ in range(FAILED_AFTER):
            let_a_minute_pass(fragile)
            fragile.work()
    fragile.sql("UPDATE work SET retry_at = now() + interval '1 day'")
    listed = failures()
    assert person.handle in listed and "ValueError" in listed and "poison" not in listed
    fragile.work()
    assert person.get("/v1/status")["failed"] == 1

    failures("--retry")
    fragile.work()
    assert person.found("poison pen")[0] == POISON and "Nothing is failing" in failures()


def test_a_failing_job_waits_is_listed_and_is_retried_on_demand(fragile, person, failures):
    async def broken(*_):
        raise RuntimeError

    person.post("/v1/delete", ids=[person.turn(KAYAK, wait=False)])
    fragile.sql("UPDATE jobs SET failures = 20 WHERE kind = 'purge' AND user_id = $1", user_id_of(person.handle))
    assert fragile.run(run_next_job(fragile.service, {"purge": broken}))
    fragile.work()
    assert "purge" in failures("--retry")
    fragile.work()
    assert "Nothing is failing" in failures()


def test_a_turn_that_kills_its_worker_is_set_aside_and_the_rest_go_on(fragile, person, failures, monkeypatch):
    write_both(person)
    with monkeypatch.context() as patch:
        deaths = poisoned(patch, Death())
        for _ in range(12):
            let_a_minute_pass(fragile)
            with suppress(Death):
                fragile.work()
        assert deaths == [2, 2, 1, 1]
        assert person.found("kayak") == [KAYAK] and "A worker died" in failures("--retry")
    fragile.work()
    assert person.get("/v1/status")["failed"] == 0


def test_another_job_that_kills_its_workers_is_made_to_wait(fragile, person, failures):
    person.post("/v1/delete", ids=[person.turn(KAYAK, wait=False)])
    fragile.sql("UPDATE jobs SET failures = 8 WHERE kind = 'purge'")
    assert fragile.run(take_job(fragile.service, ["purge"]))
    fragile.sql("UPDATE jobs SET leased_until = now() WHERE lease IS NOT NULL")
    fragile.work()
    assert "purge" in failures("--retry")
    fragile.work()
    assert "Nothing is failing" in failures()
