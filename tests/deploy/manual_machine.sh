# Runs the manual's commands (the file $2) beside a stand-in for the checkout $1, as root of new namespaces.
set -eu
checkout=$1 manual=$2 here=$PWD

# As `ip link set lo up`, which not every system has.
python -c 'import fcntl, socket, struct; fcntl.ioctl(socket.socket(), 0x8914, struct.pack("16sH22x", b"lo", 65))'
# Caddy would add its own authority to the system's, in the last two.
for folder in /srv /var/lib /etc/systemd /usr/local/share /etc/ssl/certs; do
    [ ! -d "$folder" ] || mount -t tmpfs none "$folder"
done
mkdir -p /srv/{family,diary-1,diary-2} "$HOME/notes" checkout/{scripts,.venv/bin}
[ ! -d /etc/systemd ] || mkdir /etc/systemd/system
# The one server of the manual, whose data directory some commands name and others leave out.
export POCKETLEAF_DATA_DIR=/var/lib/pocketleaf

cd checkout
cp -r "$checkout"/{deploy,docker-compose.yml} .
cp "$checkout/scripts/run" scripts
ln -s "$(command -v pocketleaf)" .venv/bin
# Installing and testing are what is going on already.
ln -s /bin/true scripts/install
ln -s /bin/true scripts/test

listening() { (exec 3<>"/dev/tcp/127.0.0.1/$1") 2>/dev/null; }
server=
serving() {
    stop_serving
    # Caddy must not ask a public authority for a certificate.
    [ "$1" != caddy ] || set -- "$@" --internal-certs
    "$@" &
    server=$!
    until listening 8484 || listening 443; do
        kill -0 "$server"
        sleep 0.1
    done
}
stop_serving() {
    [ -z "$server" ] || { kill "$server" && wait "$server"; }
    server=
}

# There is no systemd, Tailscale or registry here.
sudo() { [ "$1" != cp ] || [ ! -d /etc/systemd ] || "$@"; }
sudoedit() { [ ! -d /etc/systemd ] || test -f "$1"; }

# Nor a Docker engine. Compose checks its arguments, and resolves its file.
export DOCKER_HOST=unix://$here/no-engine
docker() {
    test "$1" = compose
    shift
    docker-compose config --quiet
    case $1 in
        exec | run) echo "${*:5}" >>"$here/in_container" ;;
        *) docker-compose "$@" --help >/dev/null ;;
    esac
}

. "$manual"
