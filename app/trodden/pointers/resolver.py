"""What a resolver is. A package adds one by naming its class in the entry point group `trodden.resolvers`."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic, Literal, TypeVar

from pydantic import BaseModel, ConfigDict

from trodden.domain.memory import Effect
from trodden.providers.outbound import Outbound, Secret
from trodden.settings import Settings


class Args(BaseModel):
    """A resolver's arguments. A field named `credential` holds the name of one, and `Run.secret` then has it."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


def example(args: dict[str, Any]) -> ConfigDict:
    return ConfigDict(json_schema_extra={"examples": [args]})


A = TypeVar("A", bound=Args)


class RunFailed(Exception):
    """The message is stored and shown, so it holds nothing of the recipe or of what the source said."""

    def __init__(self, message: str, *, cost_cents: float = 0) -> None:
        super().__init__(message)
        self.cost_cents = cost_cents


class NeedsApproval(Exception):
    """The source was asked whether the call is safe, and did not say so. The call was not made."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Result:
    value: Any = None
    """Any JSON."""
    cost_cents: float = 0
    validators: Mapping[str, str] = field(default_factory=dict)
    """Given back to the next run, while the value is still held."""
    unchanged: bool = False
    """The source accepted the validators, so the held value stands."""
    safe: bool = False
    """From a resolver that `probes`: the source says that this call only reads."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Run:
    """What a resolver may use."""

    outbound: Outbound
    inputs: Sequence[Any] = ()
    validators: Mapping[str, str] = field(default_factory=dict)
    secret: Secret | None = None
    approval: str | None = None
    """The id of the approval that this run uses up. A resolver that `probes` must not write without one."""
    recall: Callable[[str, int], Awaitable[Any]] | None = None


class Resolver(ABC, Generic[A]):
    name: ClassVar[str]
    description: ClassVar[str]
    args: type[A]
    effect: ClassVar[Effect]
    cost: ClassVar[str] = "Free."
    inputs: ClassVar[tuple[int, int]] = (0, 0)
    """The fewest and the most."""
    max_stale_s: ClassVar[float] = 300
    """For a pointer that sets none."""
    timeout_s: ClassVar[float] = 45
    probes: ClassVar[bool] = False
    """It may be run without an approval, to ask its source whether the call is safe."""
    runs: ClassVar[Literal["outside", "inline", "on_memory", "never"]] = "outside"
    """Only `outside` runs are shared between callers, paid for, and screened for secrets and sensitive text."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    @abstractmethod
    async def run(self, args: A, run: Run) -> Result:
        """Fails with `RunFailed` or `OutboundError`."""

    def check(self, args: A, inputs: int) -> None:
        """Raise `Invalid` for arguments that do not suit this number of inputs."""
        return

    def effect_of(self, args: A, inputs: int) -> Effect:
        return self.effect

    def url_of(self, args: A) -> str | None:
        """Where it calls, so that a refused address or a credential for another host is caught when remembering."""
        return None

    def ceiling_cents(self, args: A, inputs: Sequence[Any]) -> float:
        """The most that a run can cost. That much of the budget is reserved before it starts."""
        return 0

    def lacks(self) -> str | None:
        """What the operator must set before it can run."""
        return None

    async def close(self) -> None:
        return
