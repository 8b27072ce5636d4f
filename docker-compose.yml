# Set TRODDEN_ADMIN_KEY and POSTGRES_PASSWORD, in the environment or in .env, then: docker compose up --build
name: trodden

x-trodden: &trodden
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  environment:
    TRODDEN_DATABASE_URL: postgres://trodden@postgres:5432/trodden?sslmode=disable
    # Kept out of the URL, where some characters would need escaping.
    PGPASSWORD: &password ${POSTGRES_PASSWORD:?make one with openssl rand -hex 24}
    TRODDEN_DATABASE_DIRECT_URL: ${TRODDEN_DATABASE_DIRECT_URL:-}
    TRODDEN_REDIS_URL: redis://redis:6379/0
    TRODDEN_ADMIN_KEY: ${TRODDEN_ADMIN_KEY:?make one with openssl rand -hex 24}
    TRODDEN_RATE_LIMIT: ${TRODDEN_RATE_LIMIT:-}
    TRODDEN_SECRET_KEY: ${TRODDEN_SECRET_KEY:-}
    TRODDEN_INDEX_MEMORY_MB: ${TRODDEN_INDEX_MEMORY_MB:-}
    TRODDEN_RECALL_DAYS: ${TRODDEN_RECALL_DAYS:-}
    TRODDEN_RANKER_WEIGHTS: ${TRODDEN_RANKER_WEIGHTS:-}
    TRODDEN_FETCH_ALLOW: ${TRODDEN_FETCH_ALLOW:-}
    TRODDEN_OBJECT_STORE_URL: ${TRODDEN_OBJECT_STORE_URL:-}
    TRODDEN_POINTER_QUOTA_MB: ${TRODDEN_POINTER_QUOTA_MB:-}
    TRODDEN_SEARXNG_URL: ${TRODDEN_SEARXNG_URL:-}
    TRODDEN_EMBEDDING_MODEL: ${TRODDEN_EMBEDDING_MODEL:-}
    TRODDEN_EMBEDDING_BASE_URL: ${TRODDEN_EMBEDDING_BASE_URL:-}
    TRODDEN_EMBEDDING_API_KEY: ${TRODDEN_EMBEDDING_API_KEY:-}
    TRODDEN_EMBEDDING_DIMENSIONS: ${TRODDEN_EMBEDDING_DIMENSIONS:-}
    TRODDEN_LLM_PROVIDER: ${TRODDEN_LLM_PROVIDER:-}
    TRODDEN_LLM_BASE_URL: ${TRODDEN_LLM_BASE_URL:-}
    TRODDEN_LLM_MODEL: ${TRODDEN_LLM_MODEL:-}
    TRODDEN_LLM_API_KEY: ${TRODDEN_LLM_API_KEY:-}
    TRODDEN_LLM_INPUT_CENTS_PER_MTOK: ${TRODDEN_LLM_INPUT_CENTS_PER_MTOK:-}
    TRODDEN_LLM_OUTPUT_CENTS_PER_MTOK: ${TRODDEN_LLM_OUTPUT_CENTS_PER_MTOK:-}
  volumes:
    - data:/data
    - cache:/cache

services:
  api:
    <<: *trodden
    command: [serve, --host, 0.0.0.0, --port, "8000", --no-worker]
    ports:
      - ${API_ADDRESS:-127.0.0.1:8000}:8000
    depends_on:
      postgres: { condition: service_healthy }
      redis: { condition: service_healthy }

  worker:
    <<: *trodden
    command: [work]
    healthcheck: { disable: true } # the image's check asks the API, which this container does not run
    depends_on:
      api: { condition: service_healthy } # by then the shared cache holds the embedding model

  postgres:
    image: pgvector/pgvector:pg18
    command: [postgres, -c, jit=off, -c, log_min_messages=log, -c, log_min_error_statement=panic, -c, log_error_verbosity=terse]
    restart: unless-stopped
    shm_size: 256mb
    environment:
      POSTGRES_USER: trodden
      POSTGRES_DB: trodden
      POSTGRES_PASSWORD: *password
      POSTGRES_INITDB_ARGS: --encoding=UTF8 --locale-provider=builtin --builtin-locale=C.UTF-8
    volumes:
      - postgres:/var/lib/postgresql
    healthcheck:
      # Over TCP, because the image's first set-up runs a server that listens only on its socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, trodden]
      interval: 5s
      start_period: 1m

  redis:
    image: redis:8
    # A cache: nothing in it needs to survive, and nothing remembered should reach its disk.
    command: [redis-server, --save, "", --appendonly, "no", --maxmemory, 256mb, --maxmemory-policy, allkeys-lru]
    restart: unless-stopped
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

volumes:
  postgres:
  data:
  cache:
