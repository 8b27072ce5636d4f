"""Opens the embedder that the settings name."""

from collections.abc import Callable
from pathlib import Path

from trodden.domain.errors import EmbeddingFailed, StartupError
from trodden.providers import reranker
from trodden.providers.bert import Vocabulary, fetch_model
from trodden.providers.embedder import Embedder, load_embedder
from trodden.providers.language import is_http
from trodden.providers.remote_embedder import Endpoint, RemoteEmbedder
from trodden.settings import Settings


def open_embedder(settings: Settings, cache: Path, progress: Callable[[str], None]) -> Embedder:
    """It has embedded something by the time that this returns, so its name and key are right."""
    if not (url := settings.embedding_base_url):
        if settings.embedding_api_key or settings.embedding_dimensions:
            raise StartupError("TRODDEN_EMBEDDING_API_KEY and _DIMENSIONS are for an endpoint. Set its _BASE_URL too.")
        return load_embedder(settings.embedding_model, cache, progress)
    if not is_http(url):
        raise StartupError("TRODDEN_EMBEDDING_BASE_URL is not an HTTP address. Write it as http://localhost:11434/v1.")
    key = settings.embedding_api_key.get_secret_value().strip() if settings.embedding_api_key else None
    if key and not (key.isascii() and key.isprintable()):
        raise StartupError("TRODDEN_EMBEDDING_API_KEY holds a character that no key has. Copy it again.")
    # An endpoint shows no vocabulary, so the reranker's tells words from typing slips.
    words = Vocabulary(fetch_model(reranker.MODEL, cache, progress))
    endpoint = Endpoint(f"{url.rstrip('/')}/embeddings", settings.embedding_model, key, settings.embedding_dimensions)
    try:
        return RemoteEmbedder(endpoint, words.knows)
    except EmbeddingFailed as failure:
        endpoint.close()
        raise StartupError(failure.detail) from None


def name_of_vectors(settings: Settings, cache: Path) -> str:
    """What a database of these settings' vectors records. Only an endpoint has to be asked."""
    if not settings.embedding_base_url:
        return settings.embedding_model
    embedder = open_embedder(settings, cache, lambda _: None)
    embedder.close()
    return embedder.name
