# The Procfile's processes on PostgreSQL and Redis. Set the tokens and POSTGRES_PASSWORD in .env.
x-sayso: &sayso
  build: .
  env_file: .env
  environment:
    DATABASE_URL: postgres://sayso:${POSTGRES_PASSWORD:?Set it in .env}@postgres/sayso
    REDIS_URL: redis://redis:6379/0
    SAYSO_HOME: /data
    PORT: "3000"
  restart: unless-stopped
  stop_grace_period: 30s
  depends_on:
    release: { condition: service_completed_successfully }
    redis: { condition: service_healthy }

services:
  release:
    <<: *sayso
    command: sayso migrate
    restart: "no"
    depends_on:
      postgres: { condition: service_healthy }

  web:
    <<: *sayso
    command: sayso web --host 0.0.0.0
    ports: ["127.0.0.1:3000:3000"]
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request; urllib.request.urlopen("http://127.0.0.1:3000/healthz")
      start_period: 60s

  worker:
    <<: *sayso
    command: sayso worker

  beat:
    <<: *sayso
    command: sayso beat

  postgres:
    image: postgres:15
    environment:
      POSTGRES_USER: sayso
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in .env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    restart: unless-stopped
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username sayso
      interval: 5s

  redis:
    image: redis:7
    command: ["redis-server", "--save", ""]  # It holds nothing that matters.
    restart: unless-stopped
    healthcheck:
      test: redis-cli ping
      interval: 5s

volumes:
  postgres:
