"""A saved question over the user's own memory."""

from pydantic import Field

from trodden.pointers.resolver import Args, Resolver, Result, Run, example


class RecallArgs(Args):
    model_config = example({"query": "When is a good time to call?"})

    query: str = Field(max_length=2_000, pattern=r"\S")
    limit: int = Field(10, ge=1, le=50)


class Recall(Resolver[RecallArgs]):
    name = "recall"
    description = (
        "The user's memories that answer a question, within the pointer's scope, as a list of `id`, `text`, "
        "`origin` and `occurred_at`. It is asked afresh every time."
    )
    args = RecallArgs
    effect = "read"
    max_stale_s = 0
    runs = "on_memory"

    async def run(self, args: RecallArgs, run: Run) -> Result:
        assert run.recall is not None
        return Result(value=await run.recall(args.query, args.limit))
