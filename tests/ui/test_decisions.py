"""What a person does on the page, checked against what the API then serves."""

import json

from playwright.sync_api import expect

from tests.support.client import eventually


def said(person, text):
    return person.remember(text)["memories"][0]


def leaning_on(person, claim, text):
    return person.fact(text, origin="stated", derived_from=[claim["id"]])


def test_correct_shows_its_reach_then_its_receipt_then_both_versions(tab, person):
    york = said(person, "Good morning. I live in York.")
    plan = leaning_on(person, york, "The Minster is a short walk away.")
    tab.sign_in(person.key).page.get_by_role("link", name=york["text"]).click()
    expect(tab.page.locator("mark")).to_contain_text("I live in York")

    tab.button("Correct").click()
    expect(tab.dialog).to_contain_text(plan["text"])
    assert tab.serious_findings() == []
    tab.page.get_by_label("What is true").fill("The user lives in Hull.")
    tab.button("Correct", tab.dialog).click()
    expect(tab.dialog).to_contain_text("1 related memory sent to Review")
    tab.button("Done").click()

    expect(tab.page.get_by_role("heading", level=1)).to_have_text("The user lives in Hull.")
    expect(tab.page.locator("ol.trail")).to_contain_text(york["text"])
    assert person.memory(york["id"])["status"] == "corrected"


def test_revoke_hides_a_memory_until_it_is_restored(tab, person):
    cello = said(person, "I play the cello.")
    tab.sign_in(person.key, f"memory/{cello['id']}").button("Revoke").click()
    expect(tab.dialog).to_contain_text("Its words in 1 turn will be hidden")
    assert person.found("cello")
    tab.button("Revoke", tab.dialog).click()
    tab.button("Done").click()
    assert person.found("cello") == []

    tab.button("Restore").click()
    tab.button("Restore", tab.dialog).click()
    tab.button("Done").click()
    expect(tab.button("Revoke")).to_be_visible()
    assert person.found("cello")


def test_delete_can_be_called_off_and_gives_a_receipt(tab, person):
    cello = said(person, "I play the cello.")
    plan = leaning_on(person, cello, "New strings are due in March.")
    tab.sign_in(person.key, f"memory/{cello['id']}").button("Delete").click()
    expect(tab.dialog).to_contain_text(plan["text"])
    tab.page.keyboard.press("Escape")
    expect(tab.button("Delete")).to_be_focused()
    assert plan["text"] in person.texts()

    tab.page.keyboard.press("Enter")
    tab.button("Delete for good").click()
    expect(tab.dialog).to_contain_text("Out of Trodden's reach")
    expect(tab.dialog).not_to_contain_text("cello")
    tab.button("Done").click()
    expect(tab.page.get_by_role("heading", level=1)).to_have_text("Nothing is remembered yet")
    assert person.texts(status="all") == []


def test_review_settles_each_kind_of_decision(tab, person, agent):
    right = agent.fact("The user enjoys early starts.", origin="inferred")
    wrong = agent.fact("The user collects stamps.", origin="inferred")
    nurse, teacher = said(person, "I'm a nurse."), said(person, "I'm a teacher.")
    said(person, "I play the cello.")
    person.remember("Please forget that I play the cello.")
    order = {"url": "https://shop.invalid/orders", "method": "POST"}
    [pointer] = agent.post("/v1/pointers", resolver="http", args=order, description="Order paint")["memories"]
    assert agent.refused("/v1/resolve", pointer=pointer["id"])["code"] == "approval_required"

    tab.sign_in(person.key, "review")
    expect(tab.page.locator(".badge")).to_have_text("5")
    assert tab.serious_findings() == []
    for left, (text, label) in enumerate(
        [
            (right["text"], "Confirm"),
            (wrong["text"], "Reject"),
            ("nurse", "Keep this one"),
            ("paint", "Approve one run"),
        ]
    ):
        tab.button(label, tab.page.locator("article", has_text=text)).first.click()
        expect(tab.page.locator("article")).to_have_count(4 - left)
    tab.button("Delete for good").click()
    tab.button("Delete for good", tab.dialog).click()
    tab.button("Done").click()
    expect(tab.main).to_contain_text("Nothing is waiting")

    statuses = [person.memory(one["id"])["status"] for one in (right, wrong, nurse, teacher)]
    assert statuses == ["active", "corrected", "active", "revoked"]
    assert person.get(f"/v1/pointers/{pointer['id']}")["approval"] == "granted"
    assert person.texts(status="all", q="cello") == []


def test_what_is_sensitive_stays_covered_and_is_served_only_with_consent(tab, person):
    written = person.remember("I'm allergic to peanuts.")
    claim, turn = written["memories"][0]["id"], written["episodes"][0]["id"]
    tab.sign_in(person.key)
    for address in ("", "trace", "map", "map?about==user", f"map/{claim}", f"trace/{turn}", f"memory/{claim}"):
        expect(tab.open(address).main).not_to_contain_text("could not be shown")
        assert "peanut" not in tab.page.content().lower(), address
    tab.page.get_by_role("button", name="Sensitive: health").first.click()
    expect(tab.page.get_by_role("heading", level=1)).to_contain_text("peanuts")

    expect(tab.open("ask?q=What+am+I+allergic+to").main).to_contain_text("Held back until you allow it: health")
    tab.page.get_by_role("link", name="Change consent").click()
    tab.page.get_by_role("radiogroup", name="Health").get_by_label("Allow").check()
    expect(tab.page.locator("#notices")).to_contain_text("given to agents")
    assert "peanuts" in person.resolve("What am I allergic to?")["context"]


def test_a_key_is_made_shown_once_and_revoked(tab, person):
    tab.sign_in(person.key, "settings/keys").page.get_by_label("Name").fill("Calendar")
    tab.button("Make a key").click()
    made = {"Authorization": f"Bearer {tab.dialog.get_by_label('Key').input_value()}"}
    assert person.http.get("/v1/me", headers=made).json()["key"]["scopes"] == ["read", "write"]
    tab.button("Done").click()
    tab.button("Revoke", tab.page.locator("li", has_text="Calendar")).click()
    tab.button("Revoke", tab.dialog).click()
    eventually(lambda: person.http.get("/v1/me", headers=made).status_code == 401)


def test_export_then_erase_everything_then_import(tab, person, tmp_path):
    person.fact("The ferry leaves at nine.")
    tab.sign_in(person.key, "settings/data")
    with tab.page.expect_download() as download:
        tab.button("Download everything").click()
    download.value.save_as(export := tmp_path / "export.jsonl")
    assert json.loads(export.read_text().splitlines()[0])["format"] == "trodden"

    tab.button("Erase everything").click()
    tab.button("Delete for good").click()
    assert person.texts() != []
    tab.page.get_by_label("Type “erase” to go on").fill("erase")
    tab.button("Delete for good").click()
    tab.button("Done").click()
    expect(tab.main).to_contain_text("Nothing is remembered yet")

    tab.open("settings/data").page.get_by_label("File").set_input_files(__file__)
    tab.button("Import").click()
    expect(tab.page.get_by_role("alert")).to_be_visible()
    assert tab.refusals(422) == 1
    tab.page.get_by_label("File").set_input_files(export)
    tab.button("Import").click()
    expect(tab.main).to_contain_text("Imported. 1 memory added")
    assert person.texts() == ["The ferry leaves at nine."]


def test_hooks_in_and_out_are_made_and_removed(tab, person):
    tab.sign_in(person.key, "settings/hooks").button("Make a hook").click()
    assert tab.dialog.get_by_label("Address").input_value() == person.get("/v1/hooks")["items"][0]["url"]
    tab.button("Done").click()
    tab.button("Remove").click()
    tab.button("Remove", tab.dialog).click()
    expect(tab.button("Remove")).to_have_count(0)
    assert person.get("/v1/hooks")["items"] == []

    tab.page.get_by_label("Send to").fill("https://agent.invalid/events")
    tab.page.get_by_label("write.finished").uncheck()
    tab.button("Subscribe").click()
    tab.button("Done").click()
    [subscription] = person.get("/v1/subscriptions")["items"]
    assert "memory.deleted" in subscription["events"] and "write.finished" not in subscription["events"]
