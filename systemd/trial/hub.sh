# Part of checks.sh: a hub and a smart lock on plain Debian, from a wheel and then a git URL.
# shellcheck shell=bash disable=SC2016,SC2034  # each check is evaluated later

broker() { systemctl show --value -p "$1" facelatch-broker; }
serves() { [[ $(broker SubState) == running ]] && as pi facelatch status && ! said Alarm; }
in_broker() { nsenter --target "$(broker MainPID)" --mount test -e "$1"; }
# join NAME: a door in a folder of its own takes up an invitation.
join() {
    facelatch site invite "$1" 2>/dev/null | facelatch site join - --yes --state "$(mktemp -d)" >/tmp/said 2>&1
}
be_a_pi_again() {
    mv /srv/stand-ins.list /etc/apt/sources.list.d/
    [[ -e $BOOT ]] || mv "$BOOT.away" "$BOOT"
    groupadd --force --system gpio
}

apt-get purge -qq python3-picamera2 python3-lgpio >/dev/null
apt-get purge -qq nats-server >/dev/null
systemctl unmask --quiet nats-server.service
mv /etc/apt/sources.list.d/stand-ins.list /srv/
mv "$BOOT" "$BOOT.away"
groupdel gpio
trap be_a_pi_again EXIT

check "prepares a hub from a wheel" 'fetch $WHEEL hub && said "site create" && ! running'
check "leaves the watchdog of a computer that is no Pi" '[[ ! -e /etc/systemd/system.conf.d/facelatch-watchdog.conf ]]'
check "carries the manual" 'as pi facelatch manual install && said facelatch-installer'
check "starts no server yet" '! systemctl -q is-active nats-server && [[ $(broker SubState) == dead ]]'
check "confines the broker" 'systemd-analyze security --threshold=20 facelatch-broker | tail -n 1'
check "starts the broker for a new site" 'as pi sudo facelatch site create --listen 127.0.0.1:4222 &&
    systemctl -q enable --now facelatch && soon serves'
check "hides the door from the broker" 'in_broker /var/lib/facelatch/broker/nats.conf &&
    ! in_broker /var/lib/facelatch/rules.a && ! in_broker /run/facelatch/control.sock && ! in_broker /proc/1'
before=$(broker InvocationID)
check "reloads it for a new door" 'join front && [[ $(broker InvocationID) == "$before" ]]'
kill -KILL "$(broker MainPID)"
check "restarts it" 'soon "[[ \$(broker InvocationID) != $before ]] && serves" && sleep 3 && join back'

mv "$BOOT.away" "$BOOT" # a hub with no relay may also be a Pi
check "refuses a bare name" '! as pi sudo facelatch-installer upgrade facelatch && said "no wheel"'
release=$(realpath /opt/facelatch)
check "upgrades from a git URL" 'as pi sudo facelatch-installer upgrade git+file:///srv/facelatch.git &&
    [[ $(realpath /opt/facelatch) != "$release" && -d $COPY ]] && serves && join side'
check "makes a backup" 'rm -f /srv/hub.backup && echo "correct horse battery" | as root facelatch backup /srv/hub.backup'
check "does not quietly drop a door" '! as pi sudo facelatch-installer rollback && said side'
check "goes back as a hub" 'as pi sudo facelatch-installer rollback --yes &&
    [[ $(realpath /opt/facelatch) == "$release" ]] && soon serves && sleep 3 && join yard'

lose_everything() {
    systemctl stop facelatch facelatch-broker.{path,service}
    find /var/lib/facelatch -mindepth 1 -delete
    systemctl unmask --quiet nats-server.service
    systemctl start nats-server.service
}
check "stops Debian's own server" 'lose_everything && as pi sudo facelatch-installer hub &&
    ! systemctl -q is-active nats-server && [[ $(broker SubState) == dead ]]'
check "starts the broker after a restore" 'echo "correct horse battery" |
    as pi sudo facelatch restore /srv/hub.backup --yes && systemctl start facelatch && soon serves &&
    as pi facelatch site status && said side'

apt-get install -qq --no-install-recommends mosquitto mosquitto-clients >/dev/null
take_a_smart_lock() {
    systemctl start mosquitto
    printf '%s\n' '[mqtt]' 'host = "127.0.0.1"' '[smart_lock]' 'command_topic = "lock/set"' \
        'state_topic = "lock/state"' >/etc/facelatch/door.toml
    mosquitto_pub --retain -t lock/state -m LOCKED
    systemctl restart facelatch
}
orders_unlock() {
    mosquitto_sub -h 127.0.0.1 -W 20 -t lock/set >/tmp/orders 2>&1 &
    sleep 5
    as pi facelatch unlock && soon "grep -qx UNLOCK /tmp/orders"
}
check "drives a smart lock with no pins" 'take_a_smart_lock && orders_unlock'
apt-get purge -qq mosquitto >/dev/null

check "purges the hub" 'as pi sudo facelatch-installer purge --yes && [[ $(broker LoadState) == not-found &&
    $(broker SubState) == dead && -z $(find /etc/systemd/system -name "facelatch*") ]]'

trap - EXIT
be_a_pi_again
