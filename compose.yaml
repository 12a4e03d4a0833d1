# The server, a worker and PostgreSQL. Settings come from .env: see docs/server.md.
name: flakewarden

x-flakewarden: &flakewarden
  build: .
  env_file: .env
  environment:
    FLAKEWARDEN_DATABASE_URL: postgresql://flakewarden@database/flakewarden
    # Apart from the URL, where a password's punctuation would need escapes.
    PGPASSWORD: &password ${POSTGRES_PASSWORD:?Add it to .env}
  depends_on:
    database:
      condition: service_healthy
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  server:
    <<: *flakewarden
    ports:
      - "127.0.0.1:8000:8000" # for your HTTPS proxy

  worker:
    <<: *flakewarden
    command: [worker]
    healthcheck:
      disable: true # the image's own asks the server's port

  database:
    image: postgres:17
    environment:
      POSTGRES_USER: flakewarden
      POSTGRES_PASSWORD: *password
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP: while it creates the database, it already answers on its socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=flakewarden]
      interval: 5s
      retries: 12
    restart: unless-stopped

volumes:
  database:
