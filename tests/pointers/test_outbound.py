"""The outbound client, against servers that these tests start on loopback."""

import asyncio
import datetime
import gzip
import socket
import ssl

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.support.site import Site
from trodden.providers.outbound import AddressRule, Call, Caps, Outbound, OutboundError, Refused, Secret


def outbound(allow="127.0.0.1", certificates=None):
    return Outbound(AddressRule.parse(allow), certificates or ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT))


@pytest.fixture
async def lookups(monkeypatch):
    """Every name is this machine, and each look-up is noted."""
    asked = []

    async def look_up(host, port, **_):
        asked.append(host)
        return [(socket.AF_INET, socket.SOCK_STREAM, 0, "", ("127.0.0.1", port))]

    monkeypatch.setattr(asyncio.get_running_loop(), "getaddrinfo", look_up)
    return asked


async def test_loopback_is_refused_by_address_and_by_name_unless_allowed(site, lookups):
    url = site.put("/", "hello")
    for target in (url, f"http://site.test:{site.port}/"):
        with pytest.raises(Refused, match="TRODDEN_FETCH_ALLOW"):
            await outbound("").send(Call(url=target))
    assert site.seen == []
    assert (await outbound().send(Call(url=url))).body == b"hello"


async def test_a_name_is_looked_up_once_and_that_address_is_used(site, lookups):
    site.put("/", "hello")
    await outbound().send(Call(url=f"http://site.test:{site.port}/"))
    assert lookups == ["site.test"]
    assert site.seen[0].headers["host"] == f"site.test:{site.port}"


async def test_every_redirect_is_checked(site, lookups):
    site.put("/start", status=302, location=site.put("/inside", "private"))
    with pytest.raises(Refused):
        await outbound("site.test").send(Call(url=f"http://site.test:{site.port}/start"))
    assert site.hits("/inside") == []
    with pytest.raises(Refused, match="http"):
        await outbound().send(Call(url=site.put("/file", status=302, location="file:///notes")))


async def test_redirects_are_capped_and_a_post_follows_none(site):
    url = site.put("/loop", status=307, location="/loop")
    with pytest.raises(OutboundError, match="more than 5 times"):
        await outbound().send(Call(url=url))
    assert (await outbound().send(Call(url=url, method="POST", body=b"{}"))).status == 307
    assert [request.method for request in site.seen] == ["GET"] * 6 + ["POST"]


async def test_a_secret_goes_to_its_own_host_and_no_redirect_or_later_call_carries_anything(site, lookups):
    site.put("/end", "done")
    url = site.put("/start", status=302, location="/end", set_cookie="session=1")
    secret, client = Secret(host="127.0.0.1", name="authorization", value="Bearer s3cret"), outbound()
    await client.send(Call(url=url, secret=secret))
    await client.send(Call(url=f"http://site.test:{site.port}/end", secret=secret))
    assert [request.headers.get("authorization") for request in site.seen] == ["Bearer s3cret", None, None]
    assert not any("cookie" in request.headers for request in site.seen)


async def test_bytes_are_capped_as_sent_and_as_decompressed(site):
    caps = Caps(sent_bytes=5_000, decoded_bytes=50_000)
    fits = site.put("/fits", gzip.compress(b"a" * 50_000), content_encoding="gzip")
    assert len((await outbound().send(Call(url=fits, caps=caps))).body) == 50_000
    with pytest.raises(OutboundError, match="larger than 5,000"):
        await outbound().send(Call(url=site.put("/long", "a" * 5_001), caps=caps))
    with pytest.raises(OutboundError, match="larger than 50,000"):
        packed = site.put("/packed", gzip.compress(b"a" * 2_000_000), content_encoding="gzip")
        await outbound().send(Call(url=packed, caps=caps))
    with pytest.raises(OutboundError, match="compression"):
        await outbound().send(Call(url=site.put("/damaged", b"not gzip", content_encoding="gzip")))


async def test_time_is_capped(site):
    url = site.put("/slow")
    site.hang("/slow")
    with pytest.raises(OutboundError, match=r"within 0\.05 s"):
        await outbound().send(Call(url=url, caps=Caps(seconds=0.05)))


async def test_tls_is_verified_against_the_name_and_not_the_address(tmp_path, lookups):
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=site.test")
    now, day = datetime.datetime.now(datetime.UTC), datetime.timedelta(days=1)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
        .add_extension(x509.SubjectAlternativeName([x509.DNSName("site.test")]), critical=False)
        .sign(key, hashes.SHA256())
        .public_bytes(serialization.Encoding.PEM)
    )
    private = key.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    (tmp_path / "site.pem").write_bytes(certificate + private)
    serving, trusting = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    serving.load_cert_chain(tmp_path / "site.pem")
    trusting.load_verify_locations(cadata=certificate.decode())
    with Site(serving) as site:
        site.put("/", "hello")
        assert (
            await outbound(certificates=trusting).send(Call(url=f"https://site.test:{site.port}/"))
        ).body == b"hello"
        with pytest.raises(OutboundError, match="certificate"):
            await outbound(certificates=trusting).send(Call(url=f"https://other.test:{site.port}/"))
