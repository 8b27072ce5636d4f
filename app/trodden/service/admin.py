"""What the operator does to the whole installation."""

from dataclasses import replace

from trodden.domain.errors import StartupError
from trodden.domain.ids import DEFAULT_USER, user_id_of
from trodden.domain.user import Caller, User
from trodden.service.auth import ADMIN, new_token, token_digest
from trodden.service.unit import writing
from trodden.settings import Settings
from trodden.store.database import Database
from trodden.store.installation import pin
from trodden.store.tenant import Tenant
from trodden.store.users import Keys

_SHORTEST_ADMIN_KEY = 8


async def ensure_admin_key(settings: Settings, database: Database) -> str | None:
    """The admin key, if this call made it."""
    if (configured := settings.admin_key) is not None:
        key = configured.get_secret_value().strip()
        if len(key) < _SHORTEST_ADMIN_KEY or not key.isascii():
            raise StartupError(
                f"TRODDEN_ADMIN_KEY needs at least {_SHORTEST_ADMIN_KEY} characters, all ASCII. "
                "Make one with `openssl rand -hex 24`."
            )
        return None
    user = User(user_id=user_id_of(DEFAULT_USER), handle=DEFAULT_USER)
    async with writing(database, user.user_id, Caller(user=user, key=ADMIN)) as unit:
        keys = Keys(unit.tenant)
        if await keys.has_admin():
            return None
        token = new_token(user.user_id)
        await keys.add(replace(ADMIN, created_at=unit.now), token_digest(token))
        return token


async def replace_admin_key(database_url: str) -> str:
    """The old one stops working at once. Being able to open the database is the proof of the right to do this."""
    database, user_id = Database(database_url), user_id_of(DEFAULT_USER)
    token = new_token(user_id)
    try:
        async with database.transaction() as connection:
            replaced = await Keys(Tenant(connection, user_id)).replace_admin(token_digest(token))
    finally:
        await database.close()
    if not replaced:
        raise StartupError(
            "This database holds no admin key: its server takes TRODDEN_ADMIN_KEY, or has never started. "
            "Check TRODDEN_DATA_DIR or TRODDEN_DATABASE_URL."
        )
    return token


async def check_embedding_model(database: Database, name: str) -> None:
    """Vectors of two models cannot be compared, so a database keeps to the model that it began with."""
    async with database.transaction() as connection:
        stored = await pin(connection, "embedding_model", name)
    if stored != name:
        raise StartupError(
            f"The stored vectors were made by {stored}, but TRODDEN_EMBEDDING_MODEL is {name}. "
            "Set it back, or run `trodden reembed`."
        )
