# Part of checks.sh: a door of the released version is upgraded from a wheel, and goes back.
# shellcheck shell=bash disable=SC2016,SC2034  # each check is evaluated later

RELEASED=/srv/released
people() { as pi facelatch people list --json && cat /tmp/said; }
refusal() {
    runuser -u pi -- facelatch people list --json |
        python "import json, sys; print(*(p['refusal'] for p in map(json.loads, sys.stdin) if p['name'] == '$1'))"
}
is_released() { [[ $(realpath /opt/facelatch) == "$release" && ! -L /usr/local/bin/facelatch-installer ]]; }
knows_a_face() {
    printf '[camera]\nsource = "/srv/faces/resident.mkv"\n[overrides]\nallow_video_file = true\n' \
        >>/etc/facelatch/door.toml
    systemctl restart facelatch && soon '[[ $(level) == 0 ]]' || return 1
    wire_relay
    systemctl restart facelatch
}

check "installs the released version" 'installer $RELEASED && wire_relay &&
    as pi sudo facelatch install /srv/faces/door.bundle && systemctl -q enable --now facelatch'
check "gives it people" 'as pi facelatch people add Ann --card 12:345 &&
    as pi facelatch people add Roberta --card 12:346 && as pi facelatch people revoke Roberta && knows_a_face'
release=$(realpath /opt/facelatch) before=$(door InvocationID) listed=$(people)

# The state's folder alone is full: a mount lies over it, in the installer's view only.
without_room() {
    unshare --mount sh -c 'mount -t tmpfs -o size=40m,mode=700,uid=facelatch none /var/lib/facelatch &&
        exec "$1"' - "$GOOD/systemd/install.sh" >/tmp/said 2>&1
}
check "refuses to upgrade with no room for a copy" '! without_room && said "no room" && is_released &&
    [[ $(door InvocationID) == "$before" ]]'

revoke_on_trial() {
    "$GOOD/systemd/install.sh" >/tmp/installing 2>&1 &
    until [[ $(realpath /opt/facelatch) != "$release" ]] || ! kill -0 $!; do sleep 0.2; done
    soon running
    as pi facelatch people revoke Ann
    kill -HUP $!
    wait $!
    mv /tmp/installing /tmp/said
}
check "locks down if a broken-off upgrade undoes a revocation" 'revoke_on_trial;
    said "in lockdown" && is_released && running && [[ ! -e $COPY && $(refusal Ann) == lockdown ]] &&
    as pi facelatch mode normal && [[ $(people) == "$listed" ]]'

check "upgrades from a wheel" 'fetch $WHEEL && running && as pi facelatch --version &&
    [[ $(refusal Ann) == None && $(refusal Roberta) == revoked ]]'
check "knows the same face" knows_a_face
check "keeps a private copy" '[[ $(owner $COPY) == "facelatch:facelatch 700" &&
    $(owner $COPY/rules.a) == "facelatch:facelatch 600" ]] && cmp $COPY/installed.bundle $COPY/../installed.bundle'
check "does not go back over a revocation" 'as pi facelatch people revoke Ann && before=$(door InvocationID) &&
    ! as pi sudo facelatch-installer rollback && said "Ann: revoke" && [[ $(door InvocationID) == "$before" ]]'
check "goes back when told, in lockdown" 'as pi sudo facelatch-installer rollback --yes &&
    said "Ann: revoke" && is_released && running && [[ ! -e $COPY && $(refusal Ann) == lockdown ]]'
check "has its people and its whole journal" 'as pi facelatch mode normal && [[ $(people) == "$listed" ]] &&
    as pi facelatch log && said "revoke" && knows_a_face'

check "upgrades from a clone" 'installer $GOOD && running && [[ -d $COPY ]]'
check "deletes the copy when someone is forgotten" 'as pi facelatch people forget Roberta --yes &&
    [[ ! -e $COPY ]] && ! grep -rqa Roberta /var/lib/facelatch &&
    ! as pi sudo facelatch-installer rollback && said "nothing to go back to"'
check "uninstalls with no clone" 'as pi sudo facelatch-installer uninstall && ! running &&
    [[ ! -e /opt/facelatch-releases && ! -L /usr/local/bin/facelatch-installer ]]'
