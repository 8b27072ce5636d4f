import pytest

from tests.support.client import eventually
from trodden.domain.errors import StartupError
from trodden.store.objects import ObjectsAway, open_objects


def padded(name, kilobytes):
    return str(name).ljust(kilobytes * 1000)


def held(me):
    return {item["description"] for item in me.get("/v1/pointers")["items"] if item["tier"]}


def test_values_move_to_the_object_store_and_back_to_redis(me, site):
    pages = [me.page(site.put(f"/{n}", padded(n, 100))) for n in range(4)]
    for page in pages:
        me.ask(page)
    me.work()
    assert len(me.in_objects()) == 2 and len(me.in_postgres()) < 2**18
    me.lose_redis()
    assert sorted(me.ask(page)["tier"] for page in pages) == ["L2", "L2", "L3", "L3"]
    assert {me.ask(page)["tier"] for page in pages} == {"L1"} and len(site.seen) == 4


def test_a_value_in_the_object_store_is_held_once_after_it_is_fetched_again(me, site):
    page = me.page(site.put("/", padded("page", 300), etag='"1"'))
    me.ask(page)
    me.work(["shelve"])
    me.ask(page, max_stale_s=0)
    assert (len(me.in_objects()), me.in_postgres()) == (1, b"")
    me.ask(page, force=True)
    assert me.in_objects() == [] and me.in_postgres()


def test_storage_stays_within_the_quota_and_keeps_blobs_recipes_and_what_is_used_or_dear(me, site, model):
    me.point("blob", {"text": padded("blob", 200)}, description="blob")
    model.default = padded("dear", 150)
    me.ask(me.point("llm", {"prompt": "Write.", "max_tokens": 50}, description="dear"), budget_cents=5)
    used, small = (
        me.page(site.put("/used", padded("used", 150)), description="used"),
        me.page(site.put("/small", "a"), description="small"),
    )
    for pointer in [small, *[used] * 40]:
        me.ask(pointer, max_tokens=0)
    others = [me.page(site.put(f"/{n}", padded(n, 150))) for n in range(8)]
    for page in others:
        me.ask(page)
        me.work(["shelve"])
        storage = me.get("/v1/pointers")["storage"]
        assert len(me.in_postgres()) + sum(map(len, me.in_objects())) <= storage["quota_bytes"]
    assert held(me) >= {"blob", "dear", "used", "small"}
    evicted = next(page for page in others if me.listed(page)["tier"] is None)
    assert me.ask(evicted)["tier"] == "L4"


def test_a_value_that_cannot_fit_is_served_and_not_kept_and_such_a_blob_is_refused(me, site):
    me.point("blob", {"text": padded("blob", 900)}, description="blob")
    assert me.ask(me.page(site.put("/", padded("big", 200))))["value"] == padded("big", 200)
    problem = me.refused("/v1/pointers", resolver="blob", args={"text": padded("more", 200)}, description="more")
    assert problem["status"] == 413 and held(me) == {"blob"}


def test_with_the_object_store_away_reads_refetch_and_a_delete_is_finished_by_its_job(me, site, monkeypatch):
    page, blob = me.page(site.put("/", padded("page", 300))), me.point("blob", {"text": padded("blob", 300)})
    me.ask(page)
    me.work()

    async def away(*_):
        raise ObjectsAway

    with monkeypatch.context() as patch:
        for method in ("get", "names"):
            patch.setattr(me.home.service.pointers.objects, method, away)
        assert me.ask(page)["tier"] == "L4" and me.denied(blob, on_downgrade="error")["status"] == 502
        assert "object store" in me.post("/v1/delete", everything=True)["not_reached"][-1]
    assert me.in_objects()
    me.work()
    assert me.in_objects() == []


def test_only_a_much_used_free_read_is_refreshed_ahead_of_need(me, site, model):
    hot, cold = me.page(site.put("/hot", "old"), max_stale_s=1000), me.page(site.put("/cold", "old"), max_stale_s=1000)
    paid = me.point("llm", {"prompt": "Write.", "max_tokens": 50}, max_stale_s=1000)
    for pointer in [cold, cold, *[hot, paid] * 6]:
        me.ask(pointer, budget_cents=5)
    site.put("/hot", "new")
    me.listed(hot)
    for pointer in (hot, cold, paid):
        me.age(pointer, 850)
    eventually(lambda: me.work() or me.listed(hot)["age_s"] < 850)
    answer = me.ask(hot)
    assert (answer["value"], answer["tier"]) == ("new", "L1")
    assert (len(site.hits("/hot")), len(site.hits("/cold")), len(model.asked)) == (2, 1, 1)


@pytest.mark.parametrize("url", ["gs://bucket", "s3://", "s3://key:secret@bucket", "s3://bucket?colour=red", "folder"])
def test_a_mistaken_object_store_stops_the_start(url):
    with pytest.raises(StartupError, match="TRODDEN_OBJECT_STORE_URL"):
        open_objects(url, None)
