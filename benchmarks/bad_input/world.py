"""A user with one of everything, and the steering of generated requests towards those things."""

from random import Random
from typing import Any

from benchmarks.bad_input import samples
from benchmarks.bad_input.strategies import TIMES, ZONES
from benchmarks.bad_input.target import LOOPBACK, Target

_SPARES = 3
_ONE_OF = (("text", "messages", "fact", "pointer"), ("query", "pointer"), ("ids", "filter", "everything"))
_TIME_FIELDS = ("occurred_at", "expires_at", "valid_from", "valid_until", "now", "as_of", "known_at")
_MEMORY_FIELDS = ("memory", "memory_ids", "derived_from", "without", "used", "from", "to")
_STORY = (
    "My brother Tom is a vet. Thomas lives in Leeds. I work at Northwind. My boss Ana likes figs.",
    "I left Northwind. I'm at Contoso now. I'm allergic to peanuts.",
    "I live in York. Please forget where I live.",
)


class World:
    def __init__(self, target: Target) -> None:
        self.person = person = target.as_new_user()
        recipes = [
            {"resolver": one["name"], "args": one["schema"]["examples"][0], "description": "Tide times"}
            for one in person.get("/v1/resolvers")["items"]
        ]
        writing = {"resolver": "http", "args": {"url": "book", "method": "POST"}, "description": "Book a table"}
        pointers = [
            person.post("/v1/pointers", **recipe)["memories"][0]["id"]
            for recipe in (writing, *(one for one in recipes if one["resolver"] in ("blob", "http", "recall", "mcp")))
        ]
        self.recipes = [{**one, "inputs": pointers[1:3][:count]} for one in recipes for count in (0, 1, 2)]
        self.recipes = [one for one in self.recipes if bool(one["inputs"]) == (one["resolver"] in ("select", "join"))]
        writes = [person.post("/v1/remember", text=text, conversation="c", wait=True) for text in _STORY]
        guess = {"text": "The user works at Initech.", "origin": "inferred"}
        writes.append(person.post("/v1/remember", fact=guess, metadata={"rank": 9}, scope="work"))
        memories = [one["id"] for write in writes for one in (*write["episodes"], *write["memories"])]
        link = {"from": memories[1], "to": memories[2], "relation": "reminds_of"}
        person.post("/v1/links", **link)
        entities = person.get("/v1/entities")["items"]
        tom = next(one["id"] for one in entities if one["name"] in ("Tom", "Thomas"))
        self._fitting = {"/v1/unlink": link, "/v1/entities/split": {"id": tom, "aliases": ["Thomas"]}}
        """For routes whose fields must agree with each other."""
        self.hook = person.post("/v1/hooks", format="standard")
        self.export = person.send("GET", "/v1/export").raise_for_status().content
        spares = range(_SPARES)
        for spare in spares:
            person.send("PUT", f"/v1/credentials/c{spare}", {"host": LOOPBACK, "value": "not-real"}).raise_for_status()
        self._ids: dict[str, list[Any]] = {
            "memories": memories + pointers[2:3],
            "episodes": [one["id"] for write in writes for one in write["episodes"]],
            "writes": [write["id"] for write in writes],
            "pointers": pointers,
            "approvals": pointers[:1],
            "recalls": [person.post("/v1/resolve", query="Where does Tom live?")["recall_id"] for _ in spares],
            "entities": [one["id"] for one in entities],
            "hooks": [person.post("/v1/hooks", format=format)["id"] for format in samples.EVENTS],
            "subscriptions": [person.post("/v1/subscriptions", url="events")["id"] for _ in spares],
            "keys": [person.post("/v1/keys", label="spare", scopes=["read"])["id"] for _ in spares],
            "users": [target.as_new_user().user for _ in spares],
            "credentials": [f"c{spare}" for spare in spares],
        }

    def an_id(self, path: str, chance: Random) -> Any:
        """Of the kind of thing that the route is about."""
        return chance.choice(self._ids.get(path.split("/")[2], self._ids["memories"]))

    def steered(self, path: str, value: Any, chance: Random) -> Any:
        """Most fields that the schema calls free text get a value that Trodden can act on."""
        if not isinstance(value, dict):
            return value
        if path in self._fitting and chance.random() < 0.4:
            return self._fitting[path]
        fields = dict(value)
        for names in _ONE_OF:
            given = [name for name in names if fields.get(name) is not None]
            for name in chance.sample(given, len(given))[1:]:
                del fields[name]
        if "resolver" in fields and chance.random() < 0.9:
            fields = {**fields, **chance.choice(self.recipes)}
            if chance.random() < 0.3 and isinstance(generated := value.get("args"), dict) and generated:
                fields["args"] = {
                    **fields["args"],
                    chance.choice([*fields["args"], "body"]): next(iter(generated.values())),
                }
        return {
            name: self._field(path, name, inner, chance) if inner is not None and chance.random() < 0.9 else inner
            for name, inner in fields.items()
        }

    def _field(self, path: str, name: str, value: Any, chance: Random) -> Any:
        if name == "messages" and isinstance(value, list):
            return [{**one, **chance.choice(samples.MESSAGES)} if isinstance(one, dict) else one for one in value]
        if name == "filter":
            return chance.choice(samples.FILTERS)
        if name in ("fact", "pointer", "baseline") and isinstance(value, dict):
            return self.steered(path, value, chance)
        if name != "inputs" and isinstance(value, list):
            return [self._field(path, name, inner, chance) for inner in value]
        if not isinstance(value, str):
            return value
        if name in ("id", "ids"):
            return f"{self.person.user}{value}" if path == "/v1/users" else self.an_id(path, chance)
        choices: dict[str, Any] = {
            **dict.fromkeys(_TIME_FIELDS, TIMES),
            **dict.fromkeys(_MEMORY_FIELDS, self._ids["memories"]),
            "pointer": self._ids["approvals" if path == "/v1/approvals" else "pointers"],
            "recall_id": self._ids["recalls"],
            "aliases": ["Tom", "Thomas", "Ana"],
            "timezone": ZONES,
            "host": [LOOPBACK],
            "value": [value, "not-real"],
            "secret": [self.hook["secret"]],
            "query": [value, f"Where does Tom work? {value}", "Tide times"],
            "cursor": [value, "", "1"],
            "encoding": [value, "utf-8", "cp1251"],
        }
        return chance.choice(choices.get(name, [value]))
