"""A caller that does as the manual says: after a 503 or a broken connection, it sends the same again to any replica."""

import asyncio
import random
import time
from dataclasses import dataclass
from typing import Any

import httpx

from benchmarks.faults.ledger import Ledger
from benchmarks.faults.servers import PATIENCE_S

_PAUSE_S = 0.2


@dataclass(frozen=True, slots=True)
class Reply:
    sent_at: int
    text: str
    body: Any


@dataclass(frozen=True, slots=True)
class Caller:
    http: httpx.AsyncClient
    urls: list[str]
    key: str
    ledger: Ledger
    dice: random.Random

    async def call(self, method: str, path: str, body: object = None, once: str | None = None) -> Reply:
        headers = {"Authorization": f"Bearer {self.key}", **({"Idempotency-Key": once} if once else {})}
        deadline = time.monotonic() + PATIENCE_S
        while time.monotonic() < deadline:
            sent_at, began, url = self.ledger.now(), time.monotonic(), self.dice.choice(self.urls)
            try:
                reply = await self.http.request(method, url + path, json=body, headers=headers)
            except httpx.ConnectError:
                self.ledger.counts["connections refused"] += 1
                await asyncio.sleep(_PAUSE_S / 4)
                continue
            except httpx.TimeoutException:
                self.ledger.breach("bad reply", f"{method} {path} hung")
                continue
            except httpx.TransportError:
                self.ledger.counts["calls cut off"] += 1
                continue
            if reply.is_success:
                self.ledger.counts["calls answered"] += 1
                return Reply(sent_at, reply.text, reply.json())
            if reply.status_code == 503 and "retry-after" in reply.headers:
                self.ledger.waits_for_503.append(time.monotonic() - began)
            elif reply.is_server_error:
                self.ledger.breach("bad reply", f"{method} {path} gave {reply.status_code}: {reply.text}")
            else:  # the ledger cannot go on from here
                raise RuntimeError(f"{method} {path} gave {reply.status_code}: {reply.text}")
            await asyncio.sleep(_PAUSE_S)
        raise RuntimeError(f"{method} {path} never succeeded")
