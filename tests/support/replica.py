"""A real Trodden on a loopback port, in a thread of the test process."""

import asyncio
import dataclasses
import functools
import socket
import threading
from concurrent.futures import Future

import asyncpg
import uvicorn

from trodden.api.app import create_app
from trodden.service.jobs import run_next_job
from trodden.settings import Settings
from trodden.wiring import local_extractor, open_service
from trodden.worker.handlers import HANDLERS
from trodden.worker.runner import run_worker

ADMIN_KEY = "admin-key-for-the-tests"

_extractor = functools.cache(local_extractor)


class Replica:
    def __init__(self, servers, *, worker=True, **settings):
        self.servers = servers
        self.settings = Settings(**{"admin_key": ADMIN_KEY, "rate_limit": 0, **settings})
        self._with_worker = worker
        self._ready = Future()
        self._thread = threading.Thread(target=asyncio.run, args=[self._serve()], daemon=True)

    def __enter__(self):
        self._thread.start()
        self._ready.result(timeout=600)
        return self

    def __exit__(self, *_):
        self._server.should_exit = True
        self._thread.join(timeout=60)

    def run(self, coroutine):
        """Run a coroutine on the replica's own loop, where its connections live."""
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result(timeout=120)

    def work(self, extractor=None):
        """Run every job that is due, on a replica with no worker."""
        service = dataclasses.replace(self.service, extractor=extractor or _extractor(print))
        while self.run(run_next_job(service, HANDLERS)):
            pass

    def sql(self, query, *arguments):
        return self.run(fetch(self.servers.database_url, query, *arguments))

    async def _serve(self):
        try:
            urls = self.servers.database_url, self.servers.redis_url
            role = "worker" if self._with_worker else "api"
            async with open_service(self.settings, *urls, role=role, progress=print) as self.service:
                await self._listen()
        except BaseException as error:
            if not self._ready.done():
                self._ready.set_exception(error)
                return
            raise

    async def _listen(self):
        self._loop = asyncio.get_running_loop()
        config = uvicorn.Config(create_app(self.service), log_level="warning", lifespan="off", timeout_keep_alive=600)
        self._server = uvicorn.Server(config)
        stop = asyncio.Event()
        with socket.socket(proto=socket.IPPROTO_TCP) as listener:
            listener.bind(("127.0.0.1", 0))
            listener.listen()
            self.url = f"http://127.0.0.1:{listener.getsockname()[1]}"
            working = asyncio.create_task(run_worker(self.service, stop) if self._with_worker else stop.wait())
            self._ready.set_result(None)
            await self._server.serve([listener])
        stop.set()
        await working


async def fetch(url, query, *arguments):
    connection = await asyncpg.connect(url)
    try:
        return await connection.fetch(query, *arguments)
    finally:
        await connection.close()
