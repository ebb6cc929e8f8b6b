#!/bin/bash
# An installation's whole life, under a real systemd. boot.sh runs this inside a throwaway root.
# shellcheck disable=SC2016,SC2034  # each check is evaluated later
set -euo pipefail

[[ -d /srv/stand-ins ]] || {
    echo "This erases the door's data. Run it through boot.sh." >&2
    exit 1
}
exec >/var/log/checks.log 2>&1
export DEBIAN_FRONTEND=noninteractive
cd /
readonly GOOD=/srv/facelatch BAD=/srv/broken BOOT=/boot/firmware/config.txt
readonly COPY=/var/lib/facelatch/before-upgrade

check() {
    if eval "$2"; then
        echo "ok: $1"
    else
        echo "FAILED: $1"
        cat /tmp/said
        journalctl --no-pager -u 'facelatch*' -n 30
        exit 1
    fi
}

as() { runuser -u "$1" -- "${@:2}" >/tmp/said 2>&1; }
installer() { as pi sudo "$1/systemd/install.sh" "${@:2}"; }
said() { grep -q -- "$1" /tmp/said; }
door() { systemctl show --value -p "$1" facelatch; }
running() { [[ $(door SubState) == running ]]; }
owner() { stat -c '%U:%G %a' "$1"; }
python() { /opt/facelatch/bin/python -I -c "$1"; }
# The stand-in lgpio logs each level. The relay here is active-low, so 1 is locked.
level() { tail -n 1 /run/facelatch/levels17 | tr -d ']' | cut -d ' ' -f 2; }

soon() {
    local deadline=$((SECONDS + 30))
    while ((SECONDS < deadline)); do
        if eval "$1"; then return; fi
        sleep 0.05
    done
    return 1
}

# break_copy FILE LINE
break_copy() {
    rm -rf "$BAD"
    mkdir "$BAD"
    cp -r "$GOOD"/{edge,calibration,docs,systemd,pyproject.toml,requirements.lock,README.md,LICENSE} "$BAD"
    echo "$2" >>"$BAD/$1"
}

# Sets up the installer's command from SOURCE, as the manual says, and runs it: fetch SOURCE [COMMAND]
fetch() {
    as pi sh -c 'cd && rm -rf get && python3 -m venv get && get/bin/pip install --no-deps "$1" &&
        sudo get/bin/facelatch-installer $2 && rm -r get' - "$1" "${2:-}"
}

wire_relay() {
    printf '[relay]\npin = 17\nactive_high = false\npulse_seconds = 30\n' |
        install -g facelatch -m 640 /dev/stdin /etc/facelatch/door.toml
}

apt-get update -qq
apt-get install -qq --no-install-recommends python3-venv git >/dev/null
[[ -d /srv/build ]] || python3 -m venv /srv/build
rm -f /srv/*.whl
/srv/build/bin/pip wheel --quiet --no-deps --wheel-dir /srv "$GOOD"
WHEEL=$(echo /srv/*.whl)

for part in $(</srv/parts); do
    check "$part starts clean" 'installer $GOOD purge --yes'
    sed -i '/^# facelatch begin/,$d' "$BOOT"
    # shellcheck source=/dev/null
    source "$GOOD/systemd/trial/$part.sh"
done
echo "All checks passed."
