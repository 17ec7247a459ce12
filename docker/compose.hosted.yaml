# PostgreSQL, a Chroma server and workers, for a bot with thousands of chats. docs/scaling.md has the steps.
# Add to .env:
#   COMPOSE_PROFILES=hosted
#   POSTGRES_PASSWORD=letters-and-digits
#   DAYBRIEF_DATABASE_URL=postgresql://daybrief:${POSTGRES_PASSWORD}@postgres/daybrief
#   DAYBRIEF_CHROMA_URL=http://chroma:8000
# Neither server publishes a port: Chroma has no password.
services:
  postgres:
    profiles: [hosted]
    image: postgres:15
    command: [postgres, -c, max_connections=300, -c, shared_buffers=512MB]
    environment:
      POSTGRES_USER: daybrief
      POSTGRES_DB: daybrief
      # The image refuses to start while it is empty.
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-}
    volumes:
      - postgres:/var/lib/postgresql/data
    shm_size: 256mb
    restart: unless-stopped
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=daybrief]
      interval: 5s
      start_period: 1m
    logging: &bounded
      driver: local

  chroma:
    profiles: [hosted]
    image: chromadb/chroma:1.5.9
    volumes:
      - chroma:/data
    restart: unless-stopped
    logging: *bounded

  worker:
    profiles: [hosted]
    # The service's image, which `docker compose build` makes.
    image: daybrief
    pull_policy: never
    command: [worker]
    env_file:
      - path: .env
        required: false
    environment:
      # A worker talks to no chat platform.
      DAYBRIEF_TELEGRAM_TOKEN: ""
      DAYBRIEF_DISCORD_TOKEN: ""
    deploy:
      replicas: 2
    depends_on:
      postgres:
        condition: service_healthy
      chroma:
        condition: service_started
    # The image's check asks the service's /health. The service itself notices a silent worker.
    healthcheck:
      disable: true
    restart: unless-stopped
    init: true
    stop_grace_period: 15s
    read_only: true
    tmpfs:
      - /tmp
      - /data:uid=10001,gid=10001,mode=0700
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges:true
    logging: *bounded

volumes:
  postgres:
  chroma:
