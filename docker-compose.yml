# Put POSTGRES_PASSWORD and BACKWIND_TOKENS in .env, then: docker compose up --scale worker=3
x-backwind: &backwind
  build: .
  restart: unless-stopped
  depends_on:
    postgres:
      condition: service_healthy

x-database: &database
  SPRING_DATASOURCE_URL: jdbc:postgresql://postgres/backwind
  SPRING_DATASOURCE_USERNAME: backwind
  SPRING_DATASOURCE_PASSWORD: ${POSTGRES_PASSWORD:?choose a database password}

services:
  postgres:
    image: postgres:18
    restart: unless-stopped
    command: ["-c", "max_connections=300", "-c", "max_wal_size=2GB"]
    environment:
      POSTGRES_USER: backwind
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a database password}
    volumes:
      - postgres:/var/lib/postgresql
    healthcheck:
      test: ["CMD", "pg_isready", "--host=127.0.0.1", "--username=backwind"]
      interval: 2s
      retries: 30

  api:
    <<: *backwind
    environment:
      <<: *database
      SERVER_ADDRESS: 0.0.0.0
      BACKWIND_TOKENS: ${BACKWIND_TOKENS:?give owner:token pairs, separated by commas}
      BACKWIND_WORKERS: 0
    ports:
      - "${BACKWIND_PUBLISH:-127.0.0.1:8080}:8080"

  worker:
    <<: *backwind
    environment: *database

volumes:
  postgres:
