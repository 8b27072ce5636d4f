"""Makes one definition a blocking method on `Trodden` and a coroutine on `AsyncTrodden`, each with its types."""

from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from functools import wraps
from types import MethodType
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar, overload

from trodden_client.calls import Api, Flow, Listing

P = ParamSpec("P")
T = TypeVar("T")


class Blocking(Api):
    pass


class Awaiting(Api):
    pass


class operation(Generic[P, T]):
    def __init__(self, define: Callable[Concatenate[Any, P], Flow[T]]) -> None:
        self._method = wraps(define)(lambda api, /, *given, **named: api._run(define(api, *given, **named)))

    @overload
    def __get__(self, api: Blocking, owner: type) -> Callable[P, T]: ...
    @overload
    def __get__(self, api: Awaiting, owner: type) -> Callable[P, Coroutine[Any, Any, T]]: ...
    @overload
    def __get__(self, api: Api | None, owner: type) -> Callable[P, Flow[T]]: ...
    def __get__(self, api: Api | None, owner: type) -> Any:
        return self._method if api is None else MethodType(self._method, api)


class listing(Generic[P, T]):
    """Gives every item of a list, and fetches each page when it is reached."""

    def __init__(self, define: Callable[Concatenate[Any, P], Listing[T]]) -> None:
        self._method = wraps(define)(lambda api, /, *given, **named: api._iterate(define(api, *given, **named)))

    @overload
    def __get__(self, api: Blocking, owner: type) -> Callable[P, Iterator[T]]: ...
    @overload
    def __get__(self, api: Awaiting, owner: type) -> Callable[P, AsyncIterator[T]]: ...
    @overload
    def __get__(self, api: Api | None, owner: type) -> Callable[P, Flow[list[T]]]: ...
    def __get__(self, api: Api | None, owner: type) -> Any:
        return self._method if api is None else MethodType(self._method, api)
