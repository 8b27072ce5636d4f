"""Settings, read from `TRODDEN_*` variables."""

from pathlib import Path
from typing import Literal

from pydantic import Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from trodden.domain.errors import StartupError
from trodden.machine import memory_bytes


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="TRODDEN_", env_ignore_empty=True, frozen=True)

    data_dir: Path | None = None
    cache_dir: Path | None = None
    conda_channel: str = "conda-forge"
    database_url: SecretStr | None = None
    database_direct_url: SecretStr | None = None
    redis_url: SecretStr | None = None
    admin_key: SecretStr | None = None
    secret_key: SecretStr | None = None
    rate_limit: int = Field(default=12_000, ge=0)
    index_memory_mb: int = Field(default_factory=lambda: memory_bytes() // 4 // 2**20, ge=0)
    recall_days: int = Field(default=90, ge=1, le=36_500)
    embedding_model: str = "sentence-transformers/all-MiniLM-L6-v2"
    embedding_base_url: str | None = None
    embedding_api_key: SecretStr | None = None
    embedding_dimensions: int | None = Field(default=None, ge=1, le=16_000)
    ranker_weights: Path | None = None
    fetch_allow: str = ""
    object_store_url: str | None = None
    pointer_quota_mb: float = Field(default=256, gt=0, allow_inf_nan=False)
    searxng_url: str | None = None
    llm_provider: Literal["none", "openai", "anthropic"] = "none"
    llm_base_url: str | None = None
    llm_model: str | None = None
    llm_api_key: SecretStr | None = None
    llm_input_cents_per_mtok: float = Field(default=300, ge=0, allow_inf_nan=False)
    llm_output_cents_per_mtok: float = Field(default=1500, ge=0, allow_inf_nan=False)

    def index_memory_mb_each(self, processes: int) -> int:
        """A bound that was set is for each process. The default is the machine's share, for all together."""
        return self.index_memory_mb // (1 if "index_memory_mb" in self.model_fields_set else processes)

    @property
    def direct_url(self) -> str | None:
        return self.database_direct_url.get_secret_value() if self.database_direct_url else None


def load_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        first = error.errors()[0]
        raise StartupError(f"TRODDEN_{str(first['loc'][0]).upper()}: {first['msg']}.") from None
