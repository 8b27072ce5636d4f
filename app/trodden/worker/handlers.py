"""Every kind of job, and what runs it."""

from trodden.service.consolidation import consolidate_when_due
from trodden.service.deletion import purge
from trodden.service.extraction import extract_batch
from trodden.service.forgetting import forget_next
from trodden.service.indexing import index_batch
from trodden.service.jobs import Handler
from trodden.service.notifying import notify
from trodden.service.pointers.prefetch import prefetch
from trodden.service.pointers.shelf import shelve

HANDLERS: dict[str, Handler] = {
    "index": index_batch,
    "extract": extract_batch,
    "consolidate": consolidate_when_due,
    "forget": forget_next,
    "notify": notify,
    "purge": purge,
    "shelve": shelve,
    "prefetch": prefetch,
}
