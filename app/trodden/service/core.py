"""What every use case works with."""

from dataclasses import dataclass, field
from threading import Event

from trodden.extract.extractor import Extractor
from trodden.providers.embedder import Embedder
from trodden.providers.outbound import Outbound
from trodden.providers.reranker import Reranker
from trodden.providers.vault import Vault
from trodden.service.background import Background
from trodden.service.footprints import Footprints
from trodden.service.indexes import Indexes
from trodden.service.pointers.parts import PointerParts
from trodden.service.precedence import Precedence
from trodden.service.rate_limit import RateLimit
from trodden.service.sign_in import SignIn
from trodden.settings import Settings
from trodden.store.cache import Cache
from trodden.store.database import Database


@dataclass(frozen=True, slots=True, kw_only=True)
class Service:
    settings: Settings
    database: Database
    cache: Cache
    embedder: Embedder
    reranker: Reranker
    background: Background
    indexes: Indexes
    footprints: Footprints
    rate_limit: RateLimit
    outbound: Outbound
    vault: Vault
    pointers: PointerParts
    precedence: Precedence = field(default_factory=Precedence)
    sign_in: SignIn = field(default_factory=SignIn)
    draining: Event = field(default_factory=Event)
    """Set once the process has been told to stop."""
    extractor: Extractor | None = None
    """None in a process that only serves the API."""
    local_key: str | None = field(default=None, repr=False)
    """A second admin key, which `serve` leaves in the data folder for its owner's commands."""
