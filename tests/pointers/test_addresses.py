"""The address rule, as a pure function. Nothing here connects to anything."""

from ipaddress import ip_address

import pytest

from trodden.domain.errors import StartupError
from trodden.providers.outbound import AddressRule, Outbound, Refused

PRIVATE = """127.0.0.1 127.8.9.1 0.0.0.0 10.0.0.1 172.16.0.1 192.168.1.1 169.254.0.7 100.64.0.1 192.0.0.9 198.18.0.1
224.0.0.1 255.255.255.255 :: ::1 fe80::1 fc00::1 fec0::1 ff02::1 ::ffff:127.0.0.1 ::ffff:10.0.0.1 ::10.0.0.1
64:ff9b::a00:1 64:ff9b:1::1 2002:a00:1:: 2001::1"""


@pytest.mark.parametrize("address", PRIVATE.split())
def test_an_address_that_is_not_public_is_refused(address):
    assert not AddressRule().permits("example.com", ip_address(address))


@pytest.mark.parametrize(
    "address", ["93.184.216.34", "2606:2800:220:1::1", "::ffff:93.184.216.34", "64:ff9b::5db8:d822"]
)
def test_a_public_address_is_permitted(address):
    assert AddressRule().permits("example.com", ip_address(address))


def test_the_operator_allows_named_hosts_and_networks_and_no_more():
    rule = AddressRule.parse(" Wiki.Internal , 10.1.0.0/16,[::1],")
    assert rule.permits("wiki.internal.", ip_address("192.168.0.9"))
    assert rule.permits("other", ip_address("10.1.2.3")) and rule.permits("other", ip_address("::ffff:10.1.2.3"))
    assert rule.permits("other", ip_address("::1"))
    assert not rule.permits("sub.wiki.internal", ip_address("192.168.0.9"))
    assert not rule.permits("other", ip_address("10.2.0.1"))


@pytest.mark.parametrize("entry", ["http://wiki", "wiki:8080", "10.0.0.0/99", "*", "10.0.0"])
def test_a_mistaken_entry_stops_the_start(entry):
    with pytest.raises(StartupError, match="TRODDEN_FETCH_ALLOW"):
        AddressRule.parse(entry)


@pytest.mark.parametrize(
    "url",
    ["ftp://a.test/", "file:///notes", "a.test", "http://", "http://a:b@a.test/", "http://a.test:x/", "http://[::1]/"],
)
def test_a_url_that_cannot_be_allowed_is_refused_on_sight(url):
    with pytest.raises(Refused):
        Outbound(AddressRule()).check(url)
