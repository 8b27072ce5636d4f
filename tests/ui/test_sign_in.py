import socket

import httpx
import pytest
from playwright.sync_api import expect

from tests.support.browser import Tab
from tests.support.client import Client
from tests.support.replica import ADMIN_KEY
from trodden.commands.serving import _may_print_link
from trodden.domain.errors import Unauthenticated
from trodden.service import sign_in


def test_a_key_signs_in_to_a_deep_link_and_never_enters_a_url(tab, person):
    fact = person.fact("The spare key is under the blue pot.")
    asked = []
    tab.page.on("request", lambda request: asked.append(request.url))
    tab.page.goto(f"{tab.url}/ui#/memory/{fact['id']}")
    tab.page.get_by_label("Key").fill("not-a-key")
    tab.button("Sign in").click()
    expect(tab.page.get_by_role("alert")).to_contain_text("not accepted")
    assert tab.refusals(401) == 1 and tab.serious_findings() == []

    tab.page.get_by_label("Key").fill(person.key)
    tab.page.keyboard.press("Enter")
    expect(tab.page.get_by_role("heading", level=1)).to_have_text(fact["text"])
    tab.page.reload()
    expect(tab.page.get_by_role("heading", level=1)).to_have_text(fact["text"])
    assert not any(person.key in url for url in [*asked, tab.page.url])
    assert tab.page.evaluate("localStorage.length") == 0

    tab.settle().button("Sign out").click()
    expect(tab.button("Sign in")).to_be_visible()
    assert tab.page.evaluate("sessionStorage.length") == 0


def test_the_link_signs_in_once_and_signing_out_ends_its_session(tab, browser, replica):
    link = f"{tab.url}/ui/#ticket={replica.service.sign_in.new_ticket()}"
    tab.page.goto(link)
    expect(tab.button("Sign out")).to_be_visible()
    assert "ticket" not in tab.page.url
    [held] = tab.page.evaluate("Object.values(localStorage)")
    session = Client(replica.url, held)
    assert held != ADMIN_KEY and held not in link and session.get("/v1/me")["key"]["admin"]

    latecomer = Tab(browser, replica.url)
    latecomer.page.goto(link)
    expect(latecomer.page.get_by_role("alert")).to_contain_text("has been used")
    latecomer.context.close()

    tab.settle().button("Sign out").click()
    expect(tab.button("Sign in")).to_be_visible()
    assert session.http.get("/v1/me").status_code == 401
    tab.refusals(401)  # the count beside Review may still have been on its way


def test_a_ticket_is_no_key_and_a_key_is_no_ticket(replica):
    ticket = replica.service.sign_in.new_ticket()
    assert Client(replica.url, ticket).http.get("/v1/me").status_code == 401
    assert Client(replica.url, ADMIN_KEY).http.post("/ui/session").status_code == 401
    assert httpx.post(f"{replica.url}/ui/session").status_code == 401
    assert Client(replica.url, ticket).http.post("/ui/session").status_code == 200


def test_a_ticket_and_its_session_expire(monkeypatch):
    door = sign_in.SignIn()
    monkeypatch.setattr(sign_in, "SESSION_S", -1)
    assert not door.admits(door.redeem(door.new_ticket()))
    monkeypatch.setattr(sign_in, "TICKET_S", -1)
    with pytest.raises(Unauthenticated):
        door.redeem(door.new_ticket())


def test_a_server_that_others_can_reach_keeps_the_link_out_of_its_log(capsys):
    with socket.socket() as listener:
        assert not _may_print_link(listener)  # until it is bound, its address is 0.0.0.0
        listener.bind(("127.0.0.1", 0))
        assert _may_print_link(listener)


def test_the_admin_switches_user(tab, replica):
    handle = "Zoë 青岛"
    key = Client(replica.url, ADMIN_KEY).post("/v1/users", id=handle)["key"]
    Client(replica.url, key).fact("The ferry leaves at nine.")
    tab.sign_in(ADMIN_KEY, "settings/users")
    tab.page.get_by_label("A user's id").fill(handle)
    tab.button("Switch user").click()
    expect(tab.main).to_contain_text("The ferry leaves at nine.")
    expect(tab.page.get_by_role("banner")).to_contain_text(handle)


def test_an_agents_key_is_offered_only_what_it_may_do(tab, agent):
    tab.sign_in(agent.key, f"memory/{agent.fact('The gate sticks in winter.')['id']}")
    expect(tab.button("Correct")).to_be_visible()
    expect(tab.button("Delete")).to_have_count(0)
    expect(tab.open("review").main).to_contain_text("lacks the govern scope")


def test_swagger_ui_authorizes_and_tries_an_example(tab, person):
    tab.page.goto(f"{tab.url}/docs")
    tab.button("Authorize").click()
    tab.page.locator(".modal-ux input").fill(person.key)
    tab.page.locator(".modal-ux button.authorize").click()
    tab.button("Close").click()
    operation = tab.page.locator(".opblock", has=tab.page.locator("[data-path='/v1/remember']"))
    operation.locator(".opblock-summary-control").click()
    tab.button("Try it out", operation).click()
    tab.button("Execute", operation).click()
    expect(operation.locator(".live-responses-table tbody .response-col_status")).to_contain_text("20")
    assert person.texts(layer="episodic")
