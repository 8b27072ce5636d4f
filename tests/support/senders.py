"""Senders of webhooks. Standard Webhooks and Slack sign with their own libraries; GitHub has none for Python."""

import hashlib
import hmac
import json
import time
import uuid
from datetime import UTC, datetime

from slack_sdk.signature import SignatureVerifier
from standardwebhooks import Webhook

from tests.support.client import Client


class Sender:
    def __init__(self, person, format, **fields):
        self.person, self.format = person, format
        self.hook = person.post("/v1/hooks", format=format, **fields)
        self.id, self.url, self.secret = self.hook["id"], self.hook["url"], self.hook["secret"]
        self.http = Client(person.url, "none").http
        del self.http.headers["Authorization"]

    def headers(self, raw, *, delivery=None, event="push", age_s=0):
        delivery, stamp = delivery or str(uuid.uuid4()), int(time.time()) - age_s
        if self.format == "github":
            signature = hmac.new(self.secret.encode(), raw, hashlib.sha256).hexdigest()
            return {
                "X-Hub-Signature-256": f"sha256={signature}",
                "X-GitHub-Delivery": delivery,
                "X-GitHub-Event": event,
            }
        if self.format == "slack":
            signature = SignatureVerifier(self.secret).generate_signature(timestamp=str(stamp), body=raw)
            return {"X-Slack-Signature": signature, "X-Slack-Request-Timestamp": str(stamp)}
        signature = Webhook(self.secret).sign(delivery, datetime.fromtimestamp(stamp, UTC), raw)
        return {"webhook-id": delivery, "webhook-timestamp": str(stamp), "webhook-signature": signature}

    def post(self, body, **options):
        raw = body if isinstance(body, bytes) else json.dumps(body).encode()
        return self.http.post(self.url, content=raw, headers=self.headers(raw, **options))

    def send(self, body, **options):
        """The outcome of a delivery that must be accepted."""
        reply = self.post(body, **options)
        assert reply.status_code == 200, reply.text
        return reply.json()["outcome"]

    def turns(self, **query):
        return self.person.memories(layer="episodic", **query)

    def texts(self, **query):
        return [turn["text"] for turn in self.turns(**query)]

    def deliveries(self):
        return self.person.get(f"/v1/hooks/{self.id}/deliveries")["items"]
