import httpx
from playwright.sync_api import expect

from tests.support.browser import DESKTOP, PHONE
from tests.support.client import new_person

MARKUP = "<img src=x onerror=alert(1)><b id=planted>\"'</b></script>"


def test_ask_shows_reasons_the_budget_line_and_the_context_and_takes_feedback(tab, person):
    for day in ("Monday", "Tuesday", "Friday"):
        person.turn(f"The ferry to the island leaves early on {day}, " + "and the crossing is long, " * 12 + "so pack.")
    tab.sign_in(person.key, "ask").page.get_by_label("Question").fill("When does the ferry leave?")
    tab.page.get_by_text("Limits: time").click()
    limits = {"Wait at most (ms)": 60000, "No older than (s)": 5, "Spend at most (cents)": 2, "Context size": 200}
    for label, value in limits.items():
        tab.page.get_by_label(label).fill(str(value))
    with tab.page.expect_response("**/v1/resolve") as reply:
        tab.button("Ask").click()
    sent, answer = reply.value.request.post_data_json, reply.value.json()
    assert [sent[name] for name in ("max_latency_ms", "max_stale_s", "budget_cents", "max_tokens")] == [
        60000,
        5,
        2,
        200,
    ]

    cut = [result for result in answer["results"] if not result["in_context"]]
    assert 0 < len(cut) < len(answer["results"])
    expect(tab.page.locator(".budget-line + .cut > li")).to_have_count(len(cut))
    expect(tab.page.locator(".bars")).to_have_count(0)
    expect(tab.unfold().page.locator(".bars")).to_have_count(len(answer["results"]))
    expect(tab.main).to_contain_text(answer["results"][0]["reason"])
    assert tab.page.locator("pre").text_content() == answer["context"]
    tab.button("It helped").click()
    expect(tab.main).to_contain_text("Noted. It counts for")

    # An address can ask again, but cannot spend again.
    with tab.page.expect_request("**/v1/resolve") as again:
        tab.page.reload()
    assert again.value.post_data_json == {**sent, "budget_cents": 0}


def test_home_groups_pages_and_searches_and_back_undoes_each(tab, person):
    for number in range(8):
        person.fact(
            f"Tom keeps {number + 2} hives in field {'ABCDEFGH'[number]}.", subject="Tom", attribute=f"a{number}"
        )
    for number in range(13):
        person.fact(f"Locker {number} is free.", subject=f"locker {number}")
    tab.sign_in(person.key)
    groups = tab.page.locator("section:has(.trail) h2")
    expect(groups).to_have_count(12)
    expect(groups.first).to_have_text("Tom")
    tab.button("More subjects").click()
    expect(groups).to_have_count(14)

    tab.page.get_by_role("link", name="All 8 memories").click()
    expect(tab.page.locator(".stop")).to_have_count(8)
    tab.page.go_back()
    expect(groups).to_have_count(12)
    tab.page.get_by_role("searchbox").fill("locker 12")
    tab.page.keyboard.press("Enter")
    expect(groups).to_have_text(["Locker 12"])
    expect(tab.page.get_by_role("searchbox")).to_be_focused()
    tab.page.get_by_text("Filters").click()
    tab.page.get_by_label("How it is known").select_option("Inferred")
    expect(tab.main).to_contain_text("No belief matches")
    tab.page.go_back()
    expect(groups).to_have_text(["Locker 12"])


def test_a_failure_is_shown_and_can_be_tried_again(tab, person):
    person.fact("The ferry leaves at nine.")
    tab.sign_in(person.key, "ask")
    tab.page.route("**/v1/subjects?*", lambda route: route.fulfill(status=502, body="<h1>Proxy</h1>"), times=1)
    expect(tab.open("").page.get_by_role("alert")).to_contain_text("status 502")
    tab.button("Try again").click()
    expect(tab.main).to_contain_text("The ferry leaves at nine.")
    expect(tab.open("memory/mem_gone").main).to_contain_text("No such memory")
    assert (tab.refusals(502), tab.refusals(404)) == (1, 1)


def every_view(person):
    """An address for each view, around the newest claim that has a source."""
    claim = next(one for one in person.memories(layer="semantic")[::-1] if one["sources"])
    entity = person.get("/v1/entities/latest")["id"]
    return [
        *("", "review", "trace", "map", "pointers", "ask?q=Who+is+Tom", "recall/latest"),
        *(f"memory/{claim['id']}", f"trace/{claim['sources'][0]['episode_id']}", f"map/{claim['id']}", f"map/{entity}"),
        *(f"settings/{name}" for name in ("consent", "keys", "hooks", "data")),
    ]


def test_the_sample_fills_every_view_with_no_serious_finding_and_leaves_no_trace(tab, person):
    tab.sign_in(person.key)
    assert tab.serious_findings() == []
    tab.button("Load the sample").click()
    expect(tab.main).to_contain_text("Noor is a made-up sample")
    for address in every_view(person):
        tab.open(address).unfold()
        expect(tab.page.get_by_role("alert")).to_have_count(0)
        assert tab.serious_findings() == [], address
        tab.show(PHONE, "dark")
        assert tab.serious_findings("color-contrast", "scrollable-region-focusable") == [], address
        assert tab.page.evaluate("document.documentElement.scrollWidth <= innerWidth"), address
        tab.show(DESKTOP, "light")

    tab.open("pointers").button("Refresh").click()
    tab.page.get_by_text("The value that came back").click()
    expect(tab.page.locator("pre")).to_contain_text("Leeds")
    tab.open("").button("Remove the sample").click()
    tab.button("Delete for good").click()
    tab.button("Done").click()
    expect(tab.button("Load the sample")).to_be_visible()
    assert person.memories(status="all") == []


def test_the_map_draws_confidence_and_path_value_apart(tab, person):
    start, sure, unsure = (
        person.fact(text)["id"] for text in ("The ferry leaves at nine.", "Bring a coat.", "Eat first.")
    )
    person.post("/v1/links", **{"from": start, "to": sure, "relation": "calls_for", "confidence": 1})
    person.post("/v1/links", **{"from": start, "to": unsure, "relation": "calls_for", "confidence": 0.4})
    drawn = tab.sign_in(person.key, f"map/{start}").page.locator(".paths")
    expect(drawn.locator("path.link")).to_have_count(2)
    expect(drawn.locator("path.link[stroke-dasharray]")).to_have_count(1)
    expect(drawn.locator("path.trodden")).to_have_count(0)

    expect(tab.open("ask?q=When+does+the+ferry+leave").unfold().main).to_contain_text("calls for · confidence 100%")
    person.post("/v1/feedback", recall_id="latest", reward=1, used=[sure])
    tab.open(f"map/{start}")
    expect(drawn.locator("path.trodden")).to_have_count(1)


def test_markup_in_every_field_stays_text(tab, replica):
    person = new_person(replica.url, name=MARKUP)
    labels = {"scope": MARKUP, "conversation": MARKUP, "metadata": {MARKUP: MARKUP}}
    message = {"role": "user", "name": MARKUP, "ref": MARKUP, "content": f"My brother Tom is a vet. {MARKUP}"}
    [claim, *_] = person.remember(messages=[message], **labels)["memories"]
    fields = {"subject": MARKUP, "attribute": MARKUP, "value": MARKUP, "derived_from": [claim["id"]]}
    first = person.fact(f"Tom said {MARKUP}", labels, **fields)
    fact = person.post("/v1/correct", id=first["id"], text=f"Tom wrote {MARKUP}", reason=MARKUP)["memory"]
    person.post("/v1/links", **{"from": claim["id"], "to": fact["id"], "relation": "wrote"})
    person.fact(f"Perhaps {MARKUP}", origin="inferred")
    person.post("/v1/pointers", resolver="recall", args={"query": f"Tom {MARKUP}"}, description=MARKUP)
    person.post("/v1/keys", label=MARKUP, scopes=["read"])
    person.post("/v1/hooks", format="standard", label=MARKUP, scope=MARKUP)
    person.settle()

    def stays_text(within):
        assert tab.page.locator("#planted, img[src=x]").count() == 0
        return MARKUP in within.text_content()

    tab.sign_in(person.key)
    addresses = [
        *every_view(person),
        f"memory/{fact['id']}",
        f"ask?q=Tom+{MARKUP}",
        "recall/latest",
        f"?about=={MARKUP}",
    ]
    without = [address for address in addresses if not stays_text(tab.open(address).unfold().main)]
    assert without == ["settings/consent", "settings/data"]
    assert stays_text(tab.page.get_by_role("banner"))
    tab.open(f"memory/{fact['id']}")
    for label in ("Correct", "Revoke", "Delete"):
        tab.button(label).click()
        assert stays_text(tab.dialog)
        tab.button("Cancel").click()


def test_the_policy_refuses_markup_even_from_the_pages_own_code(tab):
    policy = httpx.get(f"{tab.url}/ui/").headers["content-security-policy"]
    assert "default-src 'none'" in policy and "unsafe" not in policy
    tab.page.goto(f"{tab.url}/ui/")
    attempt = "() => { try { document.body.innerHTML = '<b>x</b>' } catch (error) { return error.name } }"
    with tab.page.expect_console_message():
        assert tab.page.evaluate(attempt) == "TypeError"
    assert "TrustedHTML" in tab.complaints.pop()
