"""Language models, behind one interface. An SDK is imported only when its provider is chosen."""

from urllib.parse import urlsplit

from trodden.domain.errors import StartupError
from trodden.providers.language.model import BadReply, LanguageModel, Prompt, Reply, Wire
from trodden.settings import Settings

__all__ = ["BadReply", "LanguageModel", "Prompt", "Reply", "open_language_model"]


def open_language_model(settings: Settings) -> LanguageModel | None:
    """The model that the settings name, or None when they name no provider. Nothing is sent yet."""
    if settings.llm_provider == "none":
        return None
    if not settings.llm_model:
        raise StartupError("TRODDEN_LLM_MODEL is not set. Name a model, or unset TRODDEN_LLM_PROVIDER.")
    if settings.llm_base_url and not is_http(settings.llm_base_url):
        raise StartupError("TRODDEN_LLM_BASE_URL is not an HTTP address. Write it as http://localhost:11434/v1.")
    if settings.llm_api_key is None and not settings.llm_base_url:
        raise StartupError("TRODDEN_LLM_API_KEY is not set. Set it, or give a local server's TRODDEN_LLM_BASE_URL.")
    # Always explicit: left alone, the SDKs would send whatever key the environment holds to this base URL.
    key = settings.llm_api_key.get_secret_value().strip() if settings.llm_api_key else "none"
    wire: Wire
    if settings.llm_provider == "openai":
        from trodden.providers.language.openai_wire import OpenAIWire

        wire = OpenAIWire(settings.llm_model, key, settings.llm_base_url)
    else:
        from trodden.providers.language.anthropic_wire import AnthropicWire

        wire = AnthropicWire(settings.llm_model, key, settings.llm_base_url)
    return LanguageModel(f"{settings.llm_provider}:{settings.llm_model}", wire)


def is_http(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
