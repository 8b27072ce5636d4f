"""What every stand-in for an outside service shares: an HTTP server on a loopback port, in a thread."""

import threading
from http.server import ThreadingHTTPServer


class _Server(ThreadingHTTPServer):
    request_queue_size = 256


class Loopback:
    def __init__(self, handler):
        self._http = _Server(("127.0.0.1", 0), handler)
        self.port = self._http.server_port
        self.url = f"http://127.0.0.1:{self.port}"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._http.shutdown()
        self._http.server_close()
