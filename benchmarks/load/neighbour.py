"""What one user's bulk import does to another's questions."""

import json
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice

from benchmarks.deployment import Client, Deployment
from benchmarks.load.stores import handle
from benchmarks.load.traffic import Questions, Tally
from benchmarks.sets import Case

_MESSAGES_A_CHAT = 20
_PAUSE_S = 0.02


def chat_export(cases: Sequence[Case], messages: int) -> bytes:
    """In the shape of Claude's."""
    turns = cycle(turn for case in cases for turn in case.turns)
    chats = [
        {
            "uuid": f"chat-{chat}",
            "chat_messages": [
                {
                    "uuid": f"{chat}-{number}",
                    "sender": "assistant" if number % 2 else "human",
                    "text": turn.text,
                    "created_at": turn.at.isoformat(),
                }
                for number, turn in enumerate(islice(turns, _MESSAGES_A_CHAT))
            ],
        }
        for chat in range(messages // _MESSAGES_A_CHAT)
    ]
    return json.dumps(chats).encode()


def beside_an_import(deployment: Deployment, questions: Questions, export: bytes, seconds: float) -> dict[str, Tally]:
    """The other user asks, with a short pause between questions, through each phase."""
    asker, importer = Client(deployment, handle(0)), Client(deployment, "importer")
    asker.wait_until_loaded()
    importer.allow_everything()

    def ask(until: Callable[[float], bool]) -> Tally:
        tally, began = Tally(), time.perf_counter()
        while not until(time.perf_counter() - began):
            tally.ask(asker, questions.next_of(0))
            time.sleep(_PAUSE_S)
        tally.wall_s = time.perf_counter() - began
        return tally

    ask(lambda spent: spent > 1)
    phases = {"before": ask(lambda spent: spent > seconds)}
    with ThreadPoolExecutor(1) as thread:
        importing = thread.submit(importer.call, "POST", "/v1/import", export)
        phases["while the file is stored"] = ask(lambda _: importing.done())
    phases["while the worker reads it"] = ask(lambda spent: spent > seconds)
    if not importing.result()["added"] or not importer.call("GET", "/v1/status")["pending"]:
        raise SystemExit("The import ended before the measurement did. Give more --imported.")
    return phases
