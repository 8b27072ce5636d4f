"""A web search, by SearXNG's JSON API."""

from urllib.parse import urlencode

import msgspec
from pydantic import Field

from trodden.pointers.resolver import Args, Resolver, Result, Run, RunFailed, example
from trodden.pointers.resolvers.http import CredentialName, require_success
from trodden.providers.outbound import Call

_NO_SERVER = "No search server is set. Set TRODDEN_SEARXNG_URL, or give `server` in the pointer's arguments."


class SearchArgs(Args):
    model_config = example({"query": "tide times Whitby"})

    query: str = Field(min_length=1, max_length=500)
    limit: int = Field(5, ge=1, le=50)
    language: str | None = Field(None, max_length=20)
    server: str | None = Field(None, description="A SearXNG instance. By default, the operator's.")
    credential: CredentialName = None


class _Hit(msgspec.Struct):
    title: str | None = None
    url: str | None = None
    content: str | None = None


class _Found(msgspec.Struct):
    results: list[_Hit]
    unresponsive_engines: list[object] = []


class Search(Resolver[SearchArgs]):
    name = "search"
    description = "A web search on a SearXNG instance, as a list of `title`, `url` and `content`."
    args = SearchArgs
    effect = "read"
    max_stale_s = 3600

    def url_of(self, args: SearchArgs) -> str | None:
        return args.server

    def lacks(self) -> str | None:
        return None if self.settings.searxng_url else _NO_SERVER

    async def run(self, args: SearchArgs, run: Run) -> Result:
        if not (server := args.server or self.settings.searxng_url):
            raise RunFailed(_NO_SERVER)
        asked = {"q": args.query, "format": "json", **({"language": args.language} if args.language else {})}
        url = f"{server.rstrip('/').removesuffix('/search')}/search?{urlencode(asked)}"
        reply = await run.outbound.send(Call(url=url, headers={"accept": "application/json"}, secret=run.secret))
        if reply.status == 403:
            raise RunFailed("The search server answered HTTP 403. Add `json` to `search.formats` in its settings.")
        require_success(reply)
        try:
            found = msgspec.json.decode(reply.body, type=_Found)
        except (msgspec.DecodeError, RecursionError, UnicodeError):
            raise RunFailed("The search server did not answer in SearXNG's JSON format.") from None
        if not found.results and found.unresponsive_engines:
            raise RunFailed("The search server found nothing, and some of its engines did not answer.")
        return Result(value=msgspec.to_builtins(found.results[: args.limit]))
