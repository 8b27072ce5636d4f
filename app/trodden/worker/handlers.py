"""Every kind of job, and what runs it."""

from trodden.service.deletion import purge
from trodden.service.indexing import index_batch
from trodden.service.jobs import Handler

HANDLERS: dict[str, Handler] = {
    "index": index_batch,
    "purge": purge,
}
