"""One method for each route of the API.

Generated from the OpenAPI document by `python app/client/generate.py`.
"""

from collections.abc import Mapping, Sequence
from datetime import date
from types import EllipsisType
from typing import Any, Literal

from trodden_client import models
from trodden_client.calls import Api, Flow, Listing
from trodden_client.methods import listing, operation


class Operations(Api):
    @operation
    def remember(
        self,
        text: str | None = None,
        *,
        messages: Sequence[Mapping[str, Any]] | None = None,
        fact: models.FactParam | None = None,
        pointer: models.RecipeParam | None = None,
        conversation: str | None = None,
        occurred_at: date | str | None = None,
        source: Literal["user", "agent", "tool", "document"] | None = None,
        scope: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        expires_at: date | str | None = None,
        extract: bool | None = None,
        wait: bool | None = None,
        idempotency_key: str | None = None,
    ) -> Flow[models.Write]:
        """Store a turn, a document, a list of chat messages, a fact or a pointer. Once this replies, it is in
        Postgres.

        text: One turn by the user, or a document when `source` is `document`.
        messages: Sending a history again adds only its new turns.
        fact: One memory, stored as it is worded.
        pointer: A question to the world, to be asked on demand. Nothing runs yet.
        scope: A label such as `work`. Without one, it applies everywhere.
        extract: Whether to make claims from the turns.
        wait: Wait, for up to 30 seconds, until the work is done.
        """
        return self._call(
            "POST",
            "/v1/remember",
            models.Write,
            body={
                "text": text,
                "messages": messages,
                "fact": fact,
                "pointer": pointer,
                "conversation": conversation,
                "occurred_at": occurred_at,
                "source": source,
                "scope": scope,
                "metadata": metadata,
                "expires_at": expires_at,
                "extract": extract,
                "wait": wait,
            },
            idempotency_key=idempotency_key or self._new_key(),
        )

    @operation
    def get_write(self, id: str) -> Flow[models.Write]:
        """What `remember` would say of that write now.

        id: An id, or `latest` for the newest.
        """
        return self._call("GET", "/v1/writes/{id}", models.Write, path={"id": id})

    @operation
    def get_status(self) -> Flow[models.Standing]:
        """How much work is left, and how many memories there are."""
        return self._call("GET", "/v1/status", models.Standing)

    @operation
    def resolve(
        self,
        query: str | None = None,
        *,
        pointer: str | None = None,
        limit: int | None = None,
        max_tokens: int | None = None,
        with_ids: bool | None = None,
        min_relevance: float | None = None,
        layers: Sequence[Literal["episodic", "semantic", "procedural", "identity", "pointer"]] | None = None,
        scope: str | None = None,
        filter: Mapping[str, Any] | None = None,
        now: date | str | None = None,
        as_of: date | str | None = None,
        known_at: date | str | None = None,
        history: bool | None = None,
        effort: Literal["fast", "deep"] | None = None,
        without: Sequence[str] | None = None,
        learn: bool | None = None,
        max_latency_ms: int | None = None,
        max_stale_s: float | None = None,
        budget_cents: float | None = None,
        force: bool | None = None,
        on_downgrade: Literal["error", "stale", "partial"] | None = None,
    ) -> Flow[models.Answer]:
        """Find what matters to a question, say why, and give it as text for a prompt. Or give one pointer's value.

        pointer: A pointer's id or key. What narrows a search does not apply to it.
        max_tokens: The size of `context`. It never shortens `results`.
        with_ids: Put each memory's id in its line of `context`, for a model with tools.
        min_relevance: Results under it are left out. Low by default.
        scope: Also admits memories with no scope.
        now: What "last week" in the query is relative to.
        as_of: What was true then.
        known_at: What Trodden believed then.
        history: Also superseded and expired claims.
        effort: `deep` adds the cross-encoder.
        without: Memory ids to leave out.
        learn: False leaves no footprint.
        max_latency_ms: A deadline for the whole call.
        max_stale_s: Accept a pointer's value this old; -1 for any.
        budget_cents: The most that pointers may spend in all.
        force: Bypass every cache.
        """
        return self._call(
            "POST",
            "/v1/resolve",
            models.Answer,
            body={
                "query": query,
                "pointer": pointer,
                "limit": limit,
                "max_tokens": max_tokens,
                "with_ids": with_ids,
                "min_relevance": min_relevance,
                "layers": layers,
                "scope": scope,
                "filter": filter,
                "now": now,
                "as_of": as_of,
                "known_at": known_at,
                "history": history,
                "effort": effort,
                "without": without,
                "learn": learn,
                "max_latency_ms": max_latency_ms,
                "max_stale_s": max_stale_s,
                "budget_cents": budget_cents,
                "force": force,
                "on_downgrade": on_downgrade,
            },
            only_reads=True,
        )

    @operation
    def get_recall(self, id: str, *, memory: str | None = None) -> Flow[models.Recall]:
        """Each stage's candidates, scores and time, and why a named memory was not returned.

        id: An id, or `latest` for the newest.
        memory: The id of a memory to explain.
        """
        return self._call("GET", "/v1/recalls/{id}", models.Recall, path={"id": id}, query={"memory": memory})

    @listing
    def list_memories(
        self,
        *,
        layer: Literal["episodic", "semantic", "procedural", "identity", "pointer"] | None = None,
        kind: Literal[
            "turn",
            "document",
            "fact",
            "preference",
            "event",
            "interpretation",
            "commitment",
            "procedure",
            "summary",
            "pointer",
        ]
        | None = None,
        status: Literal["proposed", "active", "superseded", "corrected", "expired", "compressed", "revoked", "all"]
        | None = None,
        conversation: str | None = None,
        scope: str | None = None,
        subject: str | None = None,
        q: str | None = None,
        filter: Mapping[str, Any] | None = None,
        page_size: int = 100,
    ) -> Listing[models.Memory]:
        """Newest first. A key with `govern` also sees what is revoked or withheld.

        q: Words that the text must all hold.
        filter: A filter as `resolve` takes it, written as JSON.
        """
        return self._list(
            "GET",
            "/v1/memories",
            models.Memory,
            query={
                "layer": layer,
                "kind": kind,
                "status": status,
                "conversation": conversation,
                "scope": scope,
                "subject": subject,
                "q": q,
                "filter": filter,
            },
            page_size=page_size,
        )

    @operation
    def get_memory(self, id: str) -> Flow[models.Memory]:
        """`GET /v1/memories/{id}`

        id: An id, or `latest` for the newest.
        """
        return self._call("GET", "/v1/memories/{id}", models.Memory, path={"id": id})

    @listing
    def get_history(self, id: str, *, page_size: int = 100) -> Listing[models.HistoryEntry]:
        """What happened to it and to its other versions, oldest first: when, by which key, and why.

        id: An id, or `latest` for the newest.
        """
        return self._list("GET", "/v1/memories/{id}/history", models.HistoryEntry, path={"id": id}, page_size=page_size)

    @operation
    def get_influence(self, id: str) -> Flow[models.Influence]:
        """What leans on it, where its words are repeated, and which recalls served it.

        id: An id, or `latest` for the newest.
        """
        return self._call("GET", "/v1/memories/{id}/influence", models.Influence, path={"id": id})

    @listing
    def list_subjects(
        self,
        *,
        status: Literal["proposed", "active", "superseded", "corrected", "expired", "compressed", "revoked", "all"]
        | None = None,
        q: str | None = None,
        filter: Mapping[str, Any] | None = None,
        page_size: int = 100,
    ) -> Listing[models.Subject]:
        """Claims grouped by what they are about: the user first, then the subjects with the most.

        q: Words that the text must all hold.
        filter: A filter as `resolve` takes it, written as JSON.
        """
        return self._list(
            "GET",
            "/v1/subjects",
            models.Subject,
            query={"status": status, "q": q, "filter": filter},
            page_size=page_size,
        )

    @listing
    def list_conflicts(self, *, page_size: int = 100) -> Listing[models.Disagreement]:
        """Pairs of active claims that disagree, where no rule can tell which holds. Revoke or correct one of each."""
        return self._list("GET", "/v1/conflicts", models.Disagreement, page_size=page_size)

    @operation
    def get_trace(self, id: str) -> Flow[models.Trace]:
        """What each stage did with a turn, and why it dropped what it did.

        id: An id, or `latest` for the newest.
        """
        return self._call("GET", "/v1/episodes/{id}/trace", models.Trace, path={"id": id})

    @listing
    def list_entities(self, *, page_size: int = 100) -> Listing[models.Entity]:
        """The people, places and things that claims name, as far as this key may see those claims."""
        return self._list("GET", "/v1/entities", models.Entity, page_size=page_size)

    @operation
    def get_entity(self, id: str) -> Flow[models.Entity]:
        """`GET /v1/entities/{id}`

        id: An id, or `latest` for the newest.
        """
        return self._call("GET", "/v1/entities/{id}", models.Entity, path={"id": id})

    @operation
    def merge_entities(self, ids: Sequence[str], *, idempotency_key: str | None = None) -> Flow[models.Entity]:
        """Make several entities one. Their claims are then reconciled with each other.

        ids: The entities that are one. The first keeps its id.
        """
        return self._call(
            "POST",
            "/v1/entities/merge",
            models.Entity,
            body={"ids": ids},
            idempotency_key=idempotency_key or self._new_key(),
        )

    @operation
    def split_entity(
        self,
        id: str,
        *,
        aliases: Sequence[str] | None = None,
        memory_ids: Sequence[str] | None = None,
        idempotency_key: str | None = None,
    ) -> Flow[models.Split]:
        """Make some of an entity's mentions a new entity. A claim that was superseded across the two is current
        again.

        aliases: Mentions by these names move to the new entity.
        memory_ids: Mentions in these claims move to the new entity.
        """
        return self._call(
            "POST",
            "/v1/entities/split",
            models.Split,
            body={"id": id, "aliases": aliases, "memory_ids": memory_ids},
            idempotency_key=idempotency_key or self._new_key(),
        )

    @operation
    def consolidate(self, *, idempotency_key: str | None = None) -> Flow[models.Consolidated]:
        """Do now what the worker does when a conversation goes quiet, and daily. Doing it twice changes nothing."""
        return self._call(
            "POST", "/v1/consolidate", models.Consolidated, idempotency_key=idempotency_key or self._new_key()
        )

    @operation
    def correct(
        self, id: str, text: str, *, reason: str | None = None, idempotency_key: str | None = None
    ) -> Flow[models.Correction]:
        """Replace a memory that never was true. What leaned on it goes back to `proposed`."""
        return self._call(
            "POST",
            "/v1/correct",
            models.Correction,
            body={"id": id, "text": text, "reason": reason},
            idempotency_key=idempotency_key or self._new_key(),
        )

    @operation
    def revoke(
        self,
        ids: Sequence[str] | None = None,
        *,
        filter: Mapping[str, Any] | None = None,
        reason: str | None = None,
        idempotency_key: str | None = None,
    ) -> Flow[models.Revocation]:
        """Hide all that a delete would remove. The data stays, and has no influence."""
        return self._call(
            "POST",
            "/v1/revoke",
            models.Revocation,
            body={"ids": ids, "filter": filter, "reason": reason},
            idempotency_key=idempotency_key or self._new_key(),
        )

    @operation
    def restore(
        self, ids: Sequence[str], *, reason: str | None = None, idempotency_key: str | None = None
    ) -> Flow[models.Restoration]:
        """Undo the revocation of these memories, and no other."""
        return self._call(
            "POST",
            "/v1/restore",
            models.Restoration,
            body={"ids": ids, "reason": reason},
            idempotency_key=idempotency_key or self._new_key(),
        )

    @operation
    def delete(
        self,
        ids: Sequence[str] | None = None,
        *,
        filter: Mapping[str, Any] | None = None,
        everything: Literal[True] | None = None,
        dry_run: bool | None = None,
        idempotency_key: str | None = None,
    ) -> Flow[models.Receipt]:
        """Erase for good: the memories, their spans in each turn, and all that was derived from them.

        dry_run: Show the reach, and delete nothing.
        """
        return self._call(
            "POST",
            "/v1/delete",
            models.Receipt,
            body={"ids": ids, "filter": filter, "everything": everything, "dry_run": dry_run},
            idempotency_key=idempotency_key or self._new_key(),
        )

    @operation
    def confirm(self, ids: Sequence[str], *, idempotency_key: str | None = None) -> Flow[models.Confirmation]:
        """Make proposed claims active."""
        return self._call(
            "POST",
            "/v1/confirm",
            models.Confirmation,
            body={"ids": ids},
            idempotency_key=idempotency_key or self._new_key(),
        )

    @operation
    def reject(
        self, ids: Sequence[str], *, reason: str | None = None, idempotency_key: str | None = None
    ) -> Flow[models.Rejection]:
        """Say that proposed claims are wrong. The same evidence will not propose them again."""
        return self._call(
            "POST",
            "/v1/reject",
            models.Rejection,
            body={"ids": ids, "reason": reason},
            idempotency_key=idempotency_key or self._new_key(),
        )

    @listing
    def list_forget_requests(self, *, page_size: int = 100) -> Listing[models.ForgetRequest]:
        """What the person's own turns asked to have forgotten. It is revoked, and waits to be deleted or restored."""
        return self._list("GET", "/v1/forget-requests", models.ForgetRequest, page_size=page_size)

    @listing
    def list_consents(self, *, page_size: int = 100) -> Listing[models.Consent]:
        """`GET /v1/consents`"""
        return self._list("GET", "/v1/consents", models.Consent, page_size=page_size)

    @operation
    def set_consent(
        self,
        category: Literal["health", "finance", "sexuality", "religion", "politics", "legal", "government_id"],
        mode: Literal["allow", "ask", "deny"],
    ) -> Flow[models.Consent]:
        """`ask` keeps it and withholds it; `allow` serves it; `deny` hides it and stores no more."""
        return self._call(
            "PUT", "/v1/consents/{category}", models.Consent, path={"category": category}, body={"mode": mode}
        )

    @operation
    def link(
        self, from_: str, to: str, relation: str, *, confidence: float | None = None, idempotency_key: str | None = None
    ) -> Flow[models.Link]:
        """Join two memories. Walks go both ways, at once. Sending it again sets its confidence.

        relation: Any snake_case label.
        """
        return self._call(
            "POST",
            "/v1/links",
            models.Link,
            body={"from": from_, "to": to, "relation": relation, "confidence": confidence},
            idempotency_key=idempotency_key or self._new_key(),
        )

    @listing
    def list_links(self, id: str, *, page_size: int = 100) -> Listing[models.Link]:
        """`GET /v1/memories/{id}/links`

        id: An id, or `latest` for the newest.
        """
        return self._list("GET", "/v1/memories/{id}/links", models.Link, path={"id": id}, page_size=page_size)

    @operation
    def unlink(self, from_: str, to: str, relation: str, *, idempotency_key: str | None = None) -> Flow[None]:
        """`POST /v1/unlink`

        relation: Any snake_case label.
        """
        return self._call(
            "POST",
            "/v1/unlink",
            type(None),
            body={"from": from_, "to": to, "relation": relation},
            idempotency_key=idempotency_key or self._new_key(),
        )

    @operation
    def give_feedback(
        self,
        recall_id: str,
        reward: float,
        *,
        used: Sequence[str] | None = None,
        baseline: models.BaselineParam | None = None,
        judge: Literal["user", "task", "model"] | None = None,
        idempotency_key: str | None = None,
    ) -> Flow[models.Credit]:
        """Say how a recall turned out. One reward counts for each recall and judge.

        used: The results that mattered. Without it, only the links walked are credited, or a lone result.
        baseline: With it, only the difference is credited, to that branch.
        judge: `model` counts only with a `baseline`.
        """
        return self._call(
            "POST",
            "/v1/feedback",
            models.Credit,
            body={"recall_id": recall_id, "reward": reward, "used": used, "baseline": baseline, "judge": judge},
            idempotency_key=idempotency_key or self._new_key(),
        )

    @operation
    def create_hook(
        self,
        format: Literal["standard", "github", "slack"],
        *,
        secret: str | None = None,
        label: str | None = None,
        scope: str | None = None,
        idempotency_key: str | None = None,
    ) -> Flow[models.IssuedHook]:
        """Make a URL to which Standard Webhooks, GitHub or Slack can send events. What they bring is `observed`.

        secret: One is made if you give none. Slack issues its own.
        scope: The scope of all that the hook brings.
        """
        return self._call(
            "POST",
            "/v1/hooks",
            models.IssuedHook,
            body={"format": format, "secret": secret, "label": label, "scope": scope},
            idempotency_key=idempotency_key or self._new_key(),
        )

    @listing
    def list_hooks(self, *, page_size: int = 100) -> Listing[models.Hook]:
        """`GET /v1/hooks`"""
        return self._list("GET", "/v1/hooks", models.Hook, page_size=page_size)

    @operation
    def rotate_hook(
        self, id: str, *, secret: str | None = None, overlap_s: int | None = None, idempotency_key: str | None = None
    ) -> Flow[models.IssuedHook]:
        """Replace the secret, and keep the URL.

        id: An id, or `latest` for the newest.
        overlap_s: How long the old secret is still accepted.
        """
        return self._call(
            "POST",
            "/v1/hooks/{id}/rotate",
            models.IssuedHook,
            path={"id": id},
            body={"secret": secret, "overlap_s": overlap_s},
            idempotency_key=idempotency_key or self._new_key(),
        )

    @listing
    def list_hook_deliveries(self, id: str, *, page_size: int = 100) -> Listing[models.Delivery]:
        """The last 30 days, newest first, with no content.

        id: An id, or `latest` for the newest.
        """
        return self._list("GET", "/v1/hooks/{id}/deliveries", models.Delivery, path={"id": id}, page_size=page_size)

    @operation
    def remove_hook(self, id: str) -> Flow[None]:
        """What it brought stays. To erase that too, delete by the filter `{"metadata.hook": id}`.

        id: An id, or `latest` for the newest.
        """
        return self._call("DELETE", "/v1/hooks/{id}", type(None), path={"id": id})

    @operation
    def subscribe(
        self,
        url: str,
        *,
        events: Sequence[
            Literal[
                "write.finished",
                "memory.proposed",
                "memory.superseded",
                "memory.corrected",
                "memory.revoked",
                "memory.deleted",
            ]
            | Literal["*"]
        ]
        | None = None,
        secret: str | None = None,
        idempotency_key: str | None = None,
    ) -> Flow[models.IssuedSubscription]:
        """Have events POSTed to a URL, signed as Standard Webhooks. They carry ids and no content.

        secret: `whsec_` and base64. One is made if you give none.
        """
        return self._call(
            "POST",
            "/v1/subscriptions",
            models.IssuedSubscription,
            body={"url": url, "events": events, "secret": secret},
            idempotency_key=idempotency_key or self._new_key(),
        )

    @listing
    def list_subscriptions(self, *, page_size: int = 100) -> Listing[models.Subscription]:
        """`GET /v1/subscriptions`"""
        return self._list("GET", "/v1/subscriptions", models.Subscription, page_size=page_size)

    @listing
    def list_subscription_deliveries(self, id: str, *, page_size: int = 100) -> Listing[models.Notice]:
        """The last 7 days, newest first.

        id: An id, or `latest` for the newest.
        """
        return self._list(
            "GET", "/v1/subscriptions/{id}/deliveries", models.Notice, path={"id": id}, page_size=page_size
        )

    @operation
    def unsubscribe(self, id: str) -> Flow[None]:
        """Events that are still queued for it are dropped.

        id: An id, or `latest` for the newest.
        """
        return self._call("DELETE", "/v1/subscriptions/{id}", type(None), path={"id": id})

    @listing
    def list_resolvers(self, *, page_size: int = 100) -> Listing[models.Resolver]:
        """What a pointer can be."""
        return self._list("GET", "/v1/resolvers", models.Resolver, page_size=page_size)

    @operation
    def remember_pointer(
        self,
        resolver: str,
        description: str,
        *,
        args: Mapping[str, Any] | None = None,
        inputs: Sequence[str] | None = None,
        max_stale_s: float | None = None,
        idempotency_key: str | None = None,
    ) -> Flow[models.Write]:
        """Short for POST /v1/remember with only a `pointer`. Nothing runs until it is resolved.

        resolver: GET /v1/resolvers lists them.
        description: What it answers. Questions find it by this, and by its last value.
        inputs: The keys, or ids, of the pointers that it is computed from.
        max_stale_s: How old a value may be; -1 for any. Else its resolver's.
        """
        return self._call(
            "POST",
            "/v1/pointers",
            models.Write,
            body={
                "resolver": resolver,
                "args": args,
                "description": description,
                "inputs": inputs,
                "max_stale_s": max_stale_s,
            },
            idempotency_key=idempotency_key or self._new_key(),
        )

    @operation
    def list_pointers(self, *, limit: int | None = None, cursor: str | None = None) -> Flow[models.Pointers]:
        """Newest first, with the storage that their values take. Nothing runs.

        cursor: `next_cursor` of the page before.
        """
        return self._call("GET", "/v1/pointers", models.Pointers, query={"limit": limit, "cursor": cursor})

    @operation
    def get_pointer(self, id: str) -> Flow[models.Pointer]:
        """By its id or its key.

        id: An id, or `latest` for the newest.
        """
        return self._call("GET", "/v1/pointers/{id}", models.Pointer, path={"id": id})

    @operation
    def approve(self, pointer: str, idempotency_key: str) -> Flow[models.Approval]:
        """Allow one run of a pointer that writes. The next resolve that names it, within 24 hours, runs it.

        pointer: An id or a key, or `latest` for the newest pointer that writes.
        idempotency_key: Sending the same one again allows no second run.
        """
        return self._call(
            "POST",
            "/v1/approvals",
            models.Approval,
            body={"pointer": pointer, "idempotency_key": idempotency_key},
            idempotency_key=idempotency_key or self._new_key(),
        )

    @listing
    def list_approvals(self, *, page_size: int = 100) -> Listing[models.Approval]:
        """`GET /v1/approvals`"""
        return self._list("GET", "/v1/approvals", models.Approval, page_size=page_size)

    @operation
    def put_credential(
        self, name: str, host: str, value: str, *, header: str | None = None, parameter: str | None = None
    ) -> Flow[models.Credential]:
        """Store a secret that recipes use by its name. It is encrypted, goes to one host, and is never shown
        again.

        host: The one host that gets it, with a port to bind it to that too.
        value: The whole value, such as `Bearer …`.
        header: By default, `Authorization`.
        parameter: Send it as this query parameter instead.
        """
        return self._call(
            "PUT",
            "/v1/credentials/{name}",
            models.Credential,
            path={"name": name},
            body={"host": host, "value": value, "header": header, "parameter": parameter},
        )

    @operation
    def delete_credential(self, name: str) -> Flow[None]:
        """`DELETE /v1/credentials/{name}`"""
        return self._call("DELETE", "/v1/credentials/{name}", type(None), path={"name": name})

    @listing
    def list_credentials(self, *, page_size: int = 100) -> Listing[models.Credential]:
        """`GET /v1/credentials`"""
        return self._list("GET", "/v1/credentials", models.Credential, page_size=page_size)

    @operation
    def create_user(
        self, id: str, *, name: str | None = None, timezone: str | None = None, idempotency_key: str | None = None
    ) -> Flow[models.Issued]:
        """Make a user, and a key of theirs with all three scopes.

        timezone: An IANA name. UTC by default.
        """
        return self._call(
            "POST",
            "/v1/users",
            models.Issued,
            body={"id": id, "name": name, "timezone": timezone},
            idempotency_key=idempotency_key or self._new_key(),
        )

    @listing
    def list_users(self, *, page_size: int = 100) -> Listing[models.User]:
        """Every user who has been made or has written, in no particular order."""
        return self._list("GET", "/v1/users", models.User, page_size=page_size)

    @operation
    def remove_user(self, id: str) -> Flow[None]:
        """Erase everything of the user's, and their keys. It cannot be undone."""
        return self._call("DELETE", "/v1/users/{id}", type(None), path={"id": id})

    @operation
    def get_me(self) -> Flow[models.Me]:
        """`GET /v1/me`"""
        return self._call("GET", "/v1/me", models.Me)

    @operation
    def update_me(
        self, *, name: EllipsisType | str | None = ..., timezone: EllipsisType | str | None = ...
    ) -> Flow[models.Me]:
        """`PATCH /v1/me`"""
        return self._call("PATCH", "/v1/me", models.Me, body={"name": name, "timezone": timezone})

    @operation
    def create_key(
        self,
        label: str,
        scopes: Sequence[Literal["read", "write", "govern"]],
        *,
        expires_at: date | str | None = None,
        any_user: bool | None = None,
        idempotency_key: str | None = None,
    ) -> Flow[models.Issued]:
        """Give an agent `read` and `write`, and keep `govern` for the person. No key can make a stronger one.

        any_user: Lets the key act as any user, by the `Trodden-User` header.
        """
        return self._call(
            "POST",
            "/v1/keys",
            models.Issued,
            body={"label": label, "scopes": scopes, "expires_at": expires_at, "any_user": any_user},
            idempotency_key=idempotency_key or self._new_key(),
        )

    @listing
    def list_keys(self, *, page_size: int = 100) -> Listing[models.Key]:
        """`GET /v1/keys`"""
        return self._list("GET", "/v1/keys", models.Key, page_size=page_size)

    @operation
    def revoke_key(self, id: str) -> Flow[None]:
        """It stops working at once, on every replica. `latest` is the last key that this key made.

        id: An id, or `latest` for the newest.
        """
        return self._call("DELETE", "/v1/keys/{id}", type(None), path={"id": id})
