# Put DAYBRIEF_TELEGRAM_TOKEN=... or DAYBRIEF_DISCORD_TOKEN=... in a file named .env beside this one.
# Then: docker compose up -d && docker compose logs -f daybrief
name: daybrief

include:
  - compose.hosted.yaml

services:
  daybrief:
    image: daybrief
    pull_policy: build
    build:
      context: ..
      dockerfile: docker/Dockerfile
      args:
        HF_ENDPOINT: ${HF_ENDPOINT:-https://huggingface.co}
    env_file:
      - path: .env
        required: false
    environment:
      # These may also come from the shell.
      DAYBRIEF_TELEGRAM_TOKEN: ${DAYBRIEF_TELEGRAM_TOKEN:-}
      DAYBRIEF_DISCORD_TOKEN: ${DAYBRIEF_DISCORD_TOKEN:-}
      # Naming a local model is enough to point Daybrief at the server below.
      DAYBRIEF_LOCAL_MODEL: ${DAYBRIEF_LOCAL_MODEL:-}
      DAYBRIEF_LOCAL_URL: ${DAYBRIEF_LOCAL_URL:-${DAYBRIEF_LOCAL_MODEL:+http://ollama:11434}}
    volumes:
      - data:/data
    restart: unless-stopped
    init: true
    stop_grace_period: 15s
    read_only: true
    tmpfs:
      - /tmp
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges:true
    logging: &bounded
      driver: local

  # Add DAYBRIEF_LOCAL_MODEL=qwen3:4b-instruct and COMPOSE_PROFILES=local-model to .env.
  # With the hosted profile too, that is COMPOSE_PROFILES=hosted,local-model.
  ollama:
    profiles: [local-model]
    image: ollama/ollama
    volumes:
      - ollama:/root/.ollama
    restart: unless-stopped
    healthcheck:
      test: [CMD, ollama, list]
      interval: 10s
    logging: *bounded

  ollama-pull:
    profiles: [local-model]
    image: ollama/ollama
    command: [pull, "${DAYBRIEF_LOCAL_MODEL:-}"]
    environment:
      OLLAMA_HOST: ollama:11434
    depends_on:
      ollama:
        condition: service_healthy

volumes:
  data:
  ollama:
