# LEAF_FOLDER=~/notes docker compose up
# Settings go in a file `.env` beside this one. docs/deploy.md lists them.
name: pocketleaf

x-confined: &confined
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped

# A server that shows this project's docs, read-only and to the other containers alone.
x-sample: &sample
  <<: *confined
  profiles: [samples]
  image: docker.io/rclone/rclone:1
  user: "1009:1009"
  environment:
    RCLONE_CACHE_DIR: /tmp
    RCLONE_CONFIG: /tmp/rclone.conf
    RCLONE_READ_ONLY: "true"
  tmpfs: [/tmp]
  volumes: ["./docs:/srv/docs:ro"]

services:
  pocketleaf:
    <<: *confined
    build:
      context: .
      args:
        EXTRAS: ${LEAF_EXTRAS:-}
        OCR: ${LEAF_OCR:-}
    image: pocketleaf
    pull_policy: build
    init: true
    user: "${LEAF_UID:-1000}:${LEAF_GID:-1000}"
    ports:
      # This is plain http, and Docker's published ports pass the host's firewall.
      - host_ip: ${LEAF_HOST:-127.0.0.1}
        published: "${LEAF_PORT:-8484}"
        target: 8484
    env_file:
      - path: .env
        required: false
    environment:
      POCKETLEAF_PASSWORD:
      POCKETLEAF_PORT: "8484"
      # Caddy's address, and any that .env adds.
      POCKETLEAF_TRUSTED_PROXIES: ${LEAF_NETWORK:-172.28.84}.2 ${POCKETLEAF_TRUSTED_PROXIES:-}
    volumes:
      - ${LEAF_FOLDER:-./files}:/files
      - data:/data

  caddy:
    <<: *confined
    profiles: [https]
    image: docker.io/library/caddy:2
    cap_add: [NET_BIND_SERVICE]
    ports: ["80:80", "443:443"]
    environment:
      LEAF_DOMAIN: ${LEAF_DOMAIN:-localhost}
      LEAF_UPSTREAM: pocketleaf:8484
    networks:
      default:
        # The one address whose forwarded headers Pocketleaf believes.
        ipv4_address: ${LEAF_NETWORK:-172.28.84}.2
    tmpfs: [/config, /tmp]
    volumes:
      - ./deploy/Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data

  sftp:
    <<: *sample
    command: serve sftp /srv --addr :2022 --user sample --pass sample-secret

  s3:
    <<: *sample
    command: serve s3 /srv --addr :9000 --auth-key sample,sample-secret

  webdav:
    <<: *sample
    command: serve webdav /srv --addr :8080 --user sample --pass sample-secret

networks:
  default:
    ipam:
      config:
        - subnet: ${LEAF_NETWORK:-172.28.84}.0/24
          gateway: ${LEAF_NETWORK:-172.28.84}.1
          ip_range: ${LEAF_NETWORK:-172.28.84}.128/25

volumes:
  data:
  certificates:
