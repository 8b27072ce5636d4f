"""One request: to the very address that was checked, with its reply cut off at the caps."""

import asyncio
import socket
import ssl
from collections.abc import AsyncIterator
from ipaddress import ip_address

import httpx2

from trodden import __version__
from trodden.providers.outbound.addresses import Address, AddressRule, literal
from trodden.providers.outbound.calls import Call, Caps, OutboundError, Refused, Reply, Secret
from trodden.providers.outbound.client import NOT_ALLOWED, host_and_port

_HEADERS = {"user-agent": f"Trodden/{__version__}", "accept": "*/*", "accept-encoding": "gzip, deflate"}
_REDIRECTS = (301, 302, 303, 307, 308)
_CONNECT_S = 5.0
_NO_SUCH_HOST = "The host name was not found."


class GuardedTransport(httpx2.AsyncBaseTransport):
    def __init__(self, rule: AddressRule, certificates: ssl.SSLContext, caps: Caps, secret: Secret | None) -> None:
        self._rule, self._caps, self._secret = rule, caps, secret
        # The pool knows a connection by its address, so one kept open could serve a name that it was not verified for.
        self._wire = httpx2.AsyncHTTPTransport(verify=certificates, limits=httpx2.Limits(max_keepalive_connections=0))
        self._moved = False
        self.failure: OutboundError | None = None
        """The latest, since an SDK may swallow it or reword it."""

    async def exchange(self, call: Call) -> Reply:
        self._secret = call.secret
        try:
            return await self._follow(call)
        except (httpx2.InvalidURL, httpx2.LocalProtocolError, UnicodeError):
            raise Refused("The URL or a header holds characters that HTTP does not allow.") from None
        except httpx2.DecodingError:
            raise OutboundError("The reply's compression is damaged.") from None
        except (httpx2.HTTPError, OSError):
            raise OutboundError("The server broke off, or did not answer in HTTP.") from None

    async def _follow(self, call: Call) -> Reply:
        url, headers = httpx2.URL(call.url), httpx2.Headers(_HEADERS)
        headers.update(call.headers)
        follows = call.method in ("GET", "HEAD") and call.caps.redirects > 0
        for hop in range(call.caps.redirects + 1):
            request = httpx2.Request(call.method, url, headers=headers, content=call.body)
            response = await self.handle_async_request(request)
            try:
                if not (follows and response.status_code in _REDIRECTS and "location" in response.headers):
                    body = await response.aread()
                    return Reply(
                        status=response.status_code, headers=dict(response.headers), body=body, redirected=hop > 0
                    )
            finally:
                await response.aclose()
            url = url.join(response.headers["location"])
            if call.secret and call.secret.in_query:  # servers copy the query into their redirects
                url = url.copy_remove_param(call.secret.name)
        raise OutboundError(f"The server redirected more than {call.caps.redirects} times.")

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        try:
            response = await self._connect(request)
        except OutboundError as error:
            self.failure = error
            raise
        self._moved |= response.status_code in _REDIRECTS
        # Decoding happens here, and not in the client above, so that the decoded bytes can be counted.
        as_sent = _Capped(self, response, response.aiter_raw(), self._caps.sent_bytes)
        encoded = httpx2.Response(response.status_code, headers=response.headers, stream=as_sent)
        headers = [pair for pair in response.headers.raw if pair[0].lower() != b"content-encoding"]
        decoded = _Capped(self, response, encoded.aiter_bytes(), self._caps.decoded_bytes)
        return httpx2.Response(response.status_code, headers=headers, stream=decoded)

    async def aclose(self) -> None:
        await self._wire.aclose()

    async def _connect(self, request: httpx2.Request) -> httpx2.Response:
        _, port = host_and_port(str(request.url))
        host = request.url.raw_host.decode("ascii")
        permitted = [address for address in await _look_up(host, port) if self._rule.permits(host, address)]
        if not permitted:
            raise Refused(NOT_ALLOWED)
        target, headers = request.url, request.headers.copy()
        if (secret := self._secret) and not self._moved and secret.is_for(host, port):
            if target.scheme == "http" and any(AddressRule().permits(host, address) for address in permitted):
                raise Refused("A credential is never sent unencrypted to a public address. Use https.")
            if secret.in_query:
                target = target.copy_set_param(secret.name, secret.value)
            else:
                headers[secret.name] = secret.value
        extensions = {"sni_hostname": host, "timeout": {"connect": _CONNECT_S}}
        for address in permitted:
            url = target.copy_with(host=str(address))
            pinned = httpx2.Request(request.method, url, headers=headers, stream=request.stream, extensions=extensions)
            try:
                return await self._wire.handle_async_request(pinned)
            except (httpx2.ConnectError, httpx2.ConnectTimeout) as error:
                # Nothing was sent yet, so trying the host's next address repeats nothing.
                if "CERTIFICATE_VERIFY_FAILED" in str(error):
                    raise OutboundError("The server's TLS certificate is not trusted, or is another host's.") from None
        raise OutboundError("The server did not accept a connection.")


class _Capped(httpx2.AsyncByteStream):
    def __init__(self, owner: GuardedTransport, of: httpx2.Response, chunks: AsyncIterator[bytes], cap: int) -> None:
        self._owner, self._response, self._chunks, self._cap = owner, of, chunks, cap

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for chunk in self._chunks:
            size += len(chunk)
            if size > self._cap:
                self._owner.failure = OutboundError(f"The reply is larger than {self._cap:,} bytes.")
                raise self._owner.failure
            yield chunk

    async def aclose(self) -> None:
        await self._response.aclose()


async def _look_up(host: str, port: int) -> list[Address]:
    if address := literal(host):
        return [address]
    if host.rstrip(".").endswith(".invalid"):  # reserved by RFC 6761, so that examples reach nothing
        raise OutboundError(_NO_SUCH_HOST)
    try:
        found = await asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise OutboundError(_NO_SUCH_HOST) from None
    return list(dict.fromkeys(ip_address(entry[4][0]) for entry in found))
