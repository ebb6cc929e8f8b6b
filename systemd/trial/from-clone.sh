# Part of checks.sh: a Pi's door, installed from a clone, and the faults that it must survive.
# shellcheck shell=bash disable=SC2016,SC2034,SC2153  # each check is evaluated later

# unchanged VERSIONS_KEPT
unchanged() {
    [[ $(realpath /opt/facelatch) == "$release" ]] &&
        [[ $(realpath /opt/facelatch-releases/* | sort -u | wc -l) == "$1" ]] &&
        cmp "$GOOD/systemd/facelatch.service" /etc/systemd/system/facelatch.service &&
        running && as pi facelatch status
}

id visitor &>/dev/null || useradd visitor
stock=$(cat "$BOOT")

check "refuses a plain user" '! as pi $GOOD/systemd/install.sh && said "needs root"'
check "installs" 'installer $GOOD && said "facelatch setup"'
check "guesses no pin" '! running && ! systemctl -q is-enabled facelatch && [[ $(<$BOOT) == "$stock" ]]'
check "makes private folders" '[[ $(owner /run/facelatch) == "facelatch:facelatch 750" &&
    $(owner /var/lib/facelatch) == "facelatch:facelatch 700" ]]'
check "keeps apt's NumPy" '[[ $(python "import numpy; print(numpy.__file__)") == /usr/lib/* ]]'
check "sets the hardware watchdog" 'grep -q ^RuntimeWatchdogSec /etc/systemd/system.conf.d/*'
check "is confined" 'systemd-analyze security --threshold=20 facelatch | tail -n 1'

wire_relay
check "runs twice" 'installer $GOOD && grep -qx gpio=17=op,dh $BOOT'
check "starts with no camera or bundle" 'systemctl -q enable --now facelatch && [[ $(level) == 1 ]]'
check "answers its group" 'as pi facelatch status'
check "answers nobody else" '! as visitor facelatch unlock && ! said Traceback && [[ $(level) == 1 ]]'
check "unlocks" 'as pi facelatch unlock && soon "[[ \$(level) == 0 ]]"'

mv /etc/facelatch/door.toml{,.away}
kill -KILL "$(door MainPID)"
check "locks after a kill, with no settings" 'soon "[[ \$(level) == 1 ]]"'
mv /etc/facelatch/door.toml{.away,}
check "comes back" 'soon running && as pi facelatch unlock && soon "[[ \$(level) == 0 ]]"'
frozen=$(door MainPID)
kill -STOP "$frozen"
check "locks when frozen" 'soon "[[ \$(level) == 1 ]]"'
check "comes back again" 'soon "running && [[ \$(door MainPID) != $frozen ]]"'

printf '[camera]\nsource = "picam"\n' >>/etc/facelatch/door.toml
check "keeps the way out through a mistake" 'systemctl restart facelatch &&
    soon "as pi facelatch status && said picam" && as pi facelatch unlock && [[ $(level) == 0 ]]'
check "is no upgrade while the mistake stands" '! installer $GOOD && said "went back"'
sed -i '/^\[camera/,$d' /etc/facelatch/door.toml
check "mends by itself" 'soon "running && as pi facelatch status && ! said settings && said bundle"'

check "takes a mode" 'as pi facelatch mode lockdown'
before=$(door InvocationID) boot=$(cat "$BOOT")
check "upgrades" 'installer $GOOD && running && [[ $(door InvocationID) != "$before" ]]'
check "loses nothing" 'as pi facelatch status && said lockdown && as pi facelatch log && said unlock &&
    [[ $(<$BOOT) == "$boot" ]]'

release=$(realpath /opt/facelatch) before=$(door InvocationID)
break_copy edge/interfaces/cli/main.py 'raise ImportError("broken")'
check "drops a version that does not load" '! installer $BAD && said "does not load" && unchanged 2 &&
    [[ $(door InvocationID) == "$before" ]]'
break_copy systemd/facelatch.service $'[Service]\nExecStartPre=/bin/false'
check "goes back from one that does not start" '! installer $BAD && said "went back" && unchanged 1'

hang_up_on_trial() {
    "$GOOD/systemd/install.sh" >/tmp/said 2>&1 &
    until [[ $(realpath /opt/facelatch) != "$release" ]] || ! kill -0 $!; do sleep 0.2; done
    sleep 2
    kill -HUP $!
    ! wait $!
}
check "goes back when SSH drops" 'hang_up_on_trial && said "went back" && unchanged 1'

check "uninstalls" 'installer $GOOD uninstall && said config.txt && ! running &&
    [[ ! -L /opt/facelatch && ! -L /usr/local/bin/facelatch && $(<$BOOT) == "$boot" ]]'
check "finds its data again" 'installer $GOOD && as pi facelatch status && said lockdown'

check "takes a bundle while stopped" 'systemctl stop facelatch &&
    as pi sudo facelatch install /srv/faces/door.bundle && as pi sudo facelatch mode normal &&
    [[ -z $(find /var/lib/facelatch /run/facelatch ! -user facelatch) ]]'
printf '[camera]\nsource = "/srv/faces/resident.mkv"\n[overrides]\nallow_video_file = true\n' \
    >>/etc/facelatch/door.toml
check "knows a face inside the sandbox" 'systemctl start facelatch &&
    soon "[[ \$(level) == 0 ]]" && as pi facelatch log --kind unlock && said face'
check "locks when stopped" 'systemctl stop facelatch && [[ $(level) == 1 ]]'
sed -i '/^\[camera/,$d' /etc/facelatch/door.toml

mkdir /etc/systemd/system/facelatch.service.d
printf '[Service]\nExecStartPre=%s\n' 'timedatectl show' 'cat /proc/sys/kernel/random/boot_id' \
    >/etc/systemd/system/facelatch.service.d/clock.conf
check "can ask about the clock" 'systemctl daemon-reload && systemctl start facelatch'

cp -a "$(realpath /opt/facelatch)" /opt/by-hand
rm /opt/facelatch
mv /opt/by-hand /opt/facelatch
check "takes over a hand-made environment" 'installer $GOOD && [[ -L /opt/facelatch ]] && running'
check "finds nothing wrong with the bundle" '! said "cannot load"'

check "purges only when told twice" '! installer $GOOD purge && running'
check "purges" 'installer $GOOD purge --yes && ! getent passwd facelatch && ! getent group facelatch &&
    [[ ! -e /var/lib/facelatch && ! -e /etc/facelatch && $(<$BOOT) == "$boot" ]]'
