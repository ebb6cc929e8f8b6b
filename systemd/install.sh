#!/bin/bash
# Install, upgrade or remove the door on 64-bit Raspberry Pi OS or Debian, from a clone or as
# `facelatch-installer`. See `facelatch manual install`.
set -euo pipefail
umask 022

HERE=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
readonly HERE
# A virtual environment cannot be moved, so each is built in place and a link picks the live one.
readonly LIVE=/opt/facelatch RELEASES=/opt/facelatch-releases
readonly PREVIOUS=$RELEASES/previous
readonly COMMAND=/usr/local/bin/facelatch INSTALLER=/usr/local/bin/facelatch-installer
readonly SETTINGS=/etc/facelatch/door.toml
readonly STATE=/var/lib/facelatch RUNTIME=/run/facelatch
readonly STATE_COPY=$STATE/before-upgrade
readonly BOOT_CONFIG=/boot/firmware/config.txt
readonly UNIT=/etc/systemd/system/facelatch.service
readonly BROKER=/etc/systemd/system/facelatch-broker
readonly USERS=/etc/sysusers.d/facelatch.conf
readonly FOLDERS=/etc/tmpfiles.d/facelatch.conf
readonly WATCHDOG=/etc/systemd/system.conf.d/facelatch-watchdog.conf
readonly SYSTEM_FILES=("$UNIT" "$USERS" "$FOLDERS" "$BROKER.service" "$BROKER.path")
readonly PACKAGES=(python3-venv python3-numpy dbus)
readonly PI_MODULES=(picamera2 lgpio)
readonly TRIAL_SECONDS=8 # longer than the unit's watchdog

say() { echo "facelatch: $*"; }

die() {
    say "$*" >&2
    exit 1
}

# False while an image is being prepared in a chroot.
booted() { [[ -d /run/systemd/system ]]; }

# Also true between two tries of a door that keeps failing.
door_is_wanted() { booted && [[ $(systemctl is-active facelatch) == activ* ]]; }

is_in_clone() { [[ -f $HERE/../pyproject.toml ]]; }

is_live_version() { [[ -e $LIVE && $HERE == "$(realpath "$LIVE")"/* ]]; }

step() { "$release/bin/python" -I -m edge.interfaces.installer.steps "$@"; }

need_root() {
    [[ $(id -u) == 0 ]] || die "this needs root. Run it with sudo."
}

one_at_a_time() {
    exec 9>/run/facelatch-install.lock
    flock --nonblock 9 || die "another installer is running. Wait for it to end."
}

# check_system OS_RELEASE_FILE
check_system() {
    # Not uname: the 32-bit system boots a 64-bit kernel on a Pi 4 or 5.
    [[ $(getconf LONG_BIT) == 64 ]] ||
        die "this system is 32-bit. Use 64-bit Raspberry Pi OS or Debian."
    local name
    name=$(sed -n 's/^VERSION_CODENAME=//p' "$1" | tr -d \")
    [[ $name == bookworm || $name == trixie ]] ||
        die "this system is ${name:-unknown}. Use Raspberry Pi OS or Debian, Bookworm or Trixie."
}

has_packages() {
    [[ $(dpkg-query -Wf '${db:Status-Status}\n' "$@" 2>&1 | sort -u) == installed ]]
}

update_package_lists() {
    [[ -n ${lists_updated:-} ]] || apt-get update -qq || say "apt's lists may be out of date."
    lists_updated=true
}

install_packages() {
    if has_packages "$@"; then return; fi
    update_package_lists
    DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "$@" ||
        die "apt could not install $*. Check the network, then run this again."
}

apt_offers() {
    update_package_lists
    LC_ALL=C apt-cache policy "$1" | grep 'Candidate: [0-9]' >/dev/null
}

# Sets pi_modules to those that this system has. A hub, or a door with a smart lock, needs none.
install_pi_modules() {
    local module
    pi_modules=()
    for module in "${PI_MODULES[@]}"; do
        if has_packages "python3-$module" || apt_offers "python3-$module"; then
            install_packages "python3-$module"
            pi_modules+=("$module")
        elif [[ -e $BOOT_CONFIG ]]; then
            say "apt has no python3-$module. A Pi's camera and pins need Raspberry Pi OS's packages."
        fi
    done
}

# constraints NUMPY_VERSION: the tested versions, around the NumPy that picamera2 was built for.
constraints() {
    echo "numpy==$1"
    if [[ $1 == 1.* ]]; then
        # The last good ones that take Bookworm's NumPy 1.
        printf '%s\n' opencv-python-headless==4.10.0.84 onnx==1.23.2 ml-dtypes==0.5.4 scipy==1.15.3
        grep -Ev '^(numpy|opencv-python-headless|onnx|ml-dtypes|scipy)==' "$HERE/../requirements.lock"
    else
        grep -v '^numpy==' "$HERE/../requirements.lock"
    fi
}

build() {
    local numpy source
    say "building $release"
    if is_in_clone; then
        source=$HERE/..
    else
        "${FACELATCH_PYTHON:?run facelatch-installer}" -P -m edge.interfaces.installer.repack "$scratch"
        source=$(echo "$scratch"/*.whl)
    fi
    /usr/bin/python3 -m venv --system-site-packages "$release"
    numpy=$("$release/bin/python" -I -c 'import numpy; print(numpy.__version__)')
    constraints "$numpy" >"$release/constraints.txt"
    # These also bind a later `pip install`, where another NumPy would break the camera.
    printf '[install]\nconstraint = %s\n' "$release/constraints.txt" >"$release/pip.conf"
    "$release/bin/pip" install --quiet --no-cache-dir --only-binary :all: \
        --constraint "$release/constraints.txt" "${source}[starter]" ||
        die "pip failed. Check the network and the free space, then run this again."
    # lgpio makes a FIFO in the working directory.
    (cd "$scratch" && ORT_DISABLE_TELEMETRY=1 "$release/bin/python" -I -c \
        'import sys; [__import__(name) for name in sys.argv[1:]]' cv2 onnxruntime "${pi_modules[@]}" \
        edge.interfaces.cli.main edge.interfaces.installer.steps edge.control.daemon edge.vision.loop) ||
        die "the new program does not load, for the reason above."
}

adopt_hand_made_environment() {
    [[ -d $LIVE && ! -L $LIVE ]] || return 0
    mv -T "$LIVE" "$RELEASES/by-hand"
    ln -s "$RELEASES/by-hand" "$LIVE"
}

point_at() {
    sync --file-system "$1/" # or a power cut could leave the link on half-written files
    ln -sfn "$1" "$RELEASES/next"
    mv -T "$RELEASES/next" "$LIVE"
}

link_commands() {
    ln -sfn "$LIVE/bin/facelatch" "$COMMAND"
    ln -sfn "$LIVE/bin/facelatch-installer" "$INSTALLER"
    [[ -e $INSTALLER ]] || rm "$INSTALLER" # version 0.1.0 has none
}

place_broker_units() {
    install -D -m 644 "$HERE/facelatch-broker.service" "$BROKER.service"
    install -D -m 644 "$HERE/facelatch-broker.path" "$BROKER.path"
}

place_system_files() {
    install -D -m 644 "$HERE/facelatch.sysusers" "$USERS"
    install -D -m 644 "$HERE/facelatch.tmpfiles" "$FOLDERS"
    install -D -m 644 "$HERE/facelatch.service" "$UNIT"
    if [[ -e $BROKER.path ]]; then place_broker_units; fi
    systemd-sysusers "$USERS"
    systemd-tmpfiles --create "$FOLDERS"
    link_commands
    if booted; then systemctl daemon-reload; fi
}

# Debian's package starts a server of its own, with no password, on the hub's port.
install_nats_server() {
    if has_packages nats-server && [[ $(dpkg --verify nats-server) == */etc/nats-server.conf* ]]; then
        say "left your own nats-server.service alone. Give the hub another port, with --listen."
        return
    fi
    if has_packages nats-server; then
        systemctl disable --quiet nats-server.service
        if booted; then systemctl stop nats-server.service; fi
    fi
    systemctl mask --quiet nats-server.service
    install_packages nats-server
}

prepare_hub() {
    install_nats_server
    place_broker_units
    systemctl enable --quiet facelatch-broker.path
    if booted; then
        systemctl daemon-reload
        systemctl start facelatch-broker.path
    fi
    if [[ ! -e $SETTINGS ]]; then
        # shellcheck disable=SC2016  # the backquotes are text
        echo '# A hub needs no settings. A door does: see `facelatch manual door`.' |
            install -g facelatch -m 640 /dev/stdin "$SETTINGS"
    fi
    say "ready to be a hub. Next: sudo facelatch site create, or restore the hub's backup."
    door_is_wanted || say "after that: sudo systemctl enable --now facelatch"
}

# watchdog_seconds SYSFS_FOLDER: a kernel that refuses the time arms no watchdog at all. The Pi's
# driver stops at 15 s before Linux 6.8, unless the fix was backported, when it states no limit.
watchdog_seconds() {
    local limit
    if ! booted; then
        echo 14 # the image's kernel is not the one that is running
    elif limit=$(cat "$1/max_timeout" 2>/dev/null); then
        if ((limit == 0 || limit >= 60)); then echo 60; else echo 14; fi
    elif printf '%s\n' 6.8 "$(uname -r)" | sort --version-sort --check=quiet; then
        echo 60
    else
        echo 14
    fi
}

# arm_hardware_watchdog FILE: a time that the system or the owner has set elsewhere is left alone.
arm_hardware_watchdog() {
    local wanted seconds
    [[ -e $1 || $(systemd-analyze cat-config systemd/system.conf) != *$'\n'RuntimeWatchdogSec=* ]] ||
        return 0
    seconds=$(watchdog_seconds /sys/class/watchdog/watchdog0)
    wanted=$(sed "s/^RuntimeWatchdogSec=.*/RuntimeWatchdogSec=$seconds/" "$HERE/facelatch-watchdog.conf")
    if [[ ! -e $1 || $(<"$1") != "$wanted" ]]; then
        install -D -m 644 /dev/stdin "$1" <<<"$wanted"
        say "from the next boot, the hardware watchdog restarts a Pi that is frozen for $seconds s."
    fi
}

admit_owner() {
    local owner=${SUDO_USER:-root}
    if [[ $owner != root && " $(id -nG "$owner") " != *" facelatch "* ]]; then
        usermod --append --groups facelatch "$owner"
        say "$owner is now in the group facelatch, which controls the door. Log in again to use it."
    fi
}

door_starts_and_stays_up() {
    local first
    systemctl restart facelatch || return 1
    first=$(systemctl show --value -p InvocationID facelatch)
    sleep "$TRIAL_SECONDS"
    systemctl is-active --quiet facelatch &&
        [[ $(systemctl show --value -p InvocationID facelatch) == "$first" ]] &&
        # A door that refuses its settings stays up too, for the way out alone.
        [[ $("$LIVE/bin/facelatch" status --json) != *'"settings":'* ]]
}

# They are kept inside the version that they belong to.
save_system_files() {
    local file
    rm -rf "$previous/system-files"
    mkdir "$previous/system-files"
    for file in "${SYSTEM_FILES[@]}"; do
        if [[ -e $file ]]; then cp -p "$file" "$previous/system-files/${file//\//%}"; fi
    done
}

switch_to_previous() {
    local file saved
    point_at "$previous"
    for file in "${SYSTEM_FILES[@]}"; do
        saved=$previous/system-files/${file//\//%}
        if [[ -e $saved ]]; then cp -p "$saved" "$file"; fi
    done
    link_commands
    if booted; then systemctl daemon-reload; fi
}

# lock_down_for CHANGES: any of them may have taken someone's access away.
lock_down_for() {
    if "$LIVE/bin/facelatch" mode lockdown >/dev/null; then
        say "the door is in lockdown, because going back has undone these changes:" >&2
    else
        was_wanted=false
        say "the door is stopped and cannot be locked down. Going back has undone these changes:" >&2
    fi
    echo "$1" >&2
    say "make again those that matter, then run: facelatch mode normal" >&2
}

# Sets undone to the changes that it undoes, even if it then fails.
put_state_back() { undone=$(step put-back); }

start_again() {
    if [[ -n $undone ]]; then lock_down_for "$undone"; fi
    if $was_wanted; then systemctl restart facelatch; fi
}

finish_going_back() {
    switch_to_previous
    rm -f "$PREVIOUS"
    start_again
    say "went back to the previous version." >&2
}

# The copy goes, because the previous version may not know to delete it.
undo_upgrade() {
    if [[ ! -d $STATE_COPY ]] || put_state_back; then
        finish_going_back
        step discard-copy
    else
        finish_going_back
        say "could not put the earlier files back. They are in $STATE_COPY until you delete it." >&2
    fi
}

clean_up() {
    set +e
    trap '' HUP INT TERM PIPE # a dropped SSH session must not cut the way back short
    if $on_trial; then undo_upgrade; fi
    rm -f "$RUNTIME/upgrading"
    if [[ -e $STATE_COPY.part ]]; then step discard-copy; fi
    local one
    for one in "$RELEASES"/*; do
        [[ $one -ef $LIVE || $one -ef $PREVIOUS ]] || rm -rf "$one"
    done
    rm -rf "$scratch"
}

# accepts_settings VERSION_FOLDER: through the command line, which every version has.
accepts_settings() {
    local status=0
    [[ -e $SETTINGS ]] || return 0
    mkdir -p "$scratch/door"
    cp "$SETTINGS" "$scratch/door/door.toml"
    "$1/bin/facelatch" status --state "$scratch/door" 2>&1 >/dev/null |
        sed "s|$scratch/door/door.toml|$SETTINGS|" >&2 || status=$?
    ((status == 3)) # which says that no door runs there
}

lock_at_boot() {
    if [[ -e $BOOT_CONFIG ]] && step has-relay; then
        "$release/bin/python" -I -m edge.hardware.boot "$SETTINGS"
    fi
}

# Not a reason to go back: a bundle in a newer format can be installed only after the upgrade.
warn_of_unusable_bundle() {
    local bundle=$STATE/installed.bundle
    local load='from sys import argv; from pathlib import Path; from edge.recognition.bundle import contents
contents.load_bundle(Path(argv[1]))'
    [[ ! -e $bundle ]] ||
        runuser -u facelatch -- "$release/bin/python" -I -c "$load" "$bundle" 2>/dev/null ||
        say "no face opens the door: this version cannot load its bundle. Train and install a new one."
}

install_afresh() {
    rm -rf "$PREVIOUS" "$STATE_COPY"{,.part}
    point_at "$release"
    place_system_files
    finish_installing
    if [[ ! -e $SETTINGS ]] || ! step has-work || ! lock_at_boot; then
        $for_hub || say "installed, but not started. Next: sudo facelatch setup"
        return 0
    fi
    systemctl enable --quiet facelatch
    if booted; then
        door_starts_and_stays_up || die "installed, but the door fails. See: journalctl -u facelatch"
    fi
    say "installed, with the settings in $SETTINGS."
}

finish_installing() {
    if [[ -e $BOOT_CONFIG ]]; then arm_hardware_watchdog "$WATCHDOG"; fi # only on a Pi
    admit_owner
}

upgrade() {
    if [[ -e $SETTINGS ]]; then
        { accepts_settings "$release" && lock_at_boot; } ||
            die "not upgraded. Put that right, then run this again."
    fi
    if door_is_wanted; then was_wanted=true; fi
    previous=$(realpath "$LIVE")
    save_system_files
    step begin-copy || die "not upgraded."
    rm -f "$PREVIOUS"
    sync --file-system "$release/" # now, and not while the door is stopped
    on_trial=true
    step finish-copy || die "not upgraded, because the door's files could not be copied."
    ln -s "$previous" "$PREVIOUS"
    # While this is there, the new version leaves the old one's rules as they are on the card.
    [[ ! -d $RUNTIME ]] || touch "$RUNTIME/upgrading"
    point_at "$release"
    place_system_files
    if $was_wanted; then
        door_starts_and_stays_up || die "the new version fails. See: journalctl -u facelatch"
    fi
    on_trial=false
    rm -f "$RUNTIME/upgrading"
    if booted && [[ -e $BROKER.path ]]; then systemctl try-restart facelatch-broker; fi
    finish_installing
    if $was_wanted; then
        say "upgraded, and the door is running."
        [[ $("$LIVE/bin/facelatch" status --json) != *'"key":'* ]] ||
            say "no face opens the door until it has its key. Plug its stick in."
    elif [[ -e $SETTINGS ]]; then
        say "upgraded. The door was stopped; to start it: sudo systemctl enable --now facelatch"
    else
        say "upgraded, but not started. Next: sudo facelatch setup"
    fi
    say "to go back within 7 days: sudo facelatch-installer rollback"
}

begin() {
    on_trial=false was_wanted=false undone=
    scratch=$(mktemp -d)
    trap clean_up EXIT
    trap 'exit 1' HUP INT TERM # which waits for the command in hand
}

install_or_upgrade() {
    [[ -f $HERE/../requirements.lock ]] || die "run this from a whole copy of the repository."
    install_packages "${PACKAGES[@]}"
    install_pi_modules
    begin
    mkdir -p "$RELEASES"
    adopt_hand_made_environment
    release=$(mktemp -d "$RELEASES/$(date +%F)-XXXX")
    chmod 755 "$release"
    build
    if [[ -e $LIVE && -e $UNIT ]]; then upgrade; else install_afresh; fi
    warn_of_unusable_bundle
}

# check_source SOURCE: pip would look anything else up on an index, where it may be a stranger's.
check_source() {
    [[ $1 == git+*://* || $1 == https://*.whl || ($1 == *.whl && -f $1) || -f $1/pyproject.toml ]] ||
        die "'$1' is no wheel, clone or git URL. Write a git URL like git+https://HOST/PATH@TAG."
}

# upgrade_from SOURCE: the new version's own installer does the work.
upgrade_from() {
    local source=$1
    if [[ -e $source ]]; then source=$(realpath -- "$source"); fi
    install_packages python3-venv
    if [[ $source == git+* ]]; then install_packages git ca-certificates; fi
    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
    /usr/bin/python3 -m venv "$scratch"
    "$scratch/bin/pip" install --quiet --no-cache-dir --no-compile --no-deps "$source" ||
        die "pip could not fetch that version, for the reason above. Nothing was changed."
    [[ -x $scratch/bin/facelatch-installer ]] ||
        die "that is not facelatch, or is too old to carry its installer. Nothing was changed."
    "$scratch/bin/facelatch-installer"
}

# roll_back [--yes]
roll_back() {
    local changes
    [[ -e $PREVIOUS && -d $STATE_COPY ]] ||
        die "there is nothing to go back to. An upgrade's copy goes after 7 days, or when someone" \
            "is forgotten."
    begin
    release=$(realpath "$LIVE") previous=$(realpath "$PREVIOUS")
    accepts_settings "$previous" || die "the previous version refuses the settings. Correct them first."
    if [[ ${1:-} != --yes ]]; then
        changes=$(step list-changes)
        if [[ -n $changes ]]; then
            echo "$changes"
            die "going back would undo the changes above. To do so, and start in lockdown: rollback --yes"
        fi
    fi
    if door_is_wanted; then was_wanted=true; fi
    set +e
    trap '' HUP INT TERM PIPE
    if ! put_state_back; then
        start_again
        die "could not go back, for the reason above. Put that right, then run this again."
    fi
    finish_going_back
    step discard-copy
}

remove_program() {
    if [[ -e $BROKER.path ]]; then
        if booted; then systemctl stop facelatch-broker.{path,service}; fi
        systemctl disable --quiet facelatch-broker.path
    fi
    if [[ -e $UNIT ]]; then
        # While the program that locks the door is still there.
        if booted; then systemctl stop facelatch; fi
        systemctl disable --quiet facelatch
    fi
    rm -rf "${SYSTEM_FILES[@]}" "$WATCHDOG" "$COMMAND" "$INSTALLER" "$LIVE" "$RELEASES" "$RUNTIME" \
        "$STATE_COPY"{,.part}
    if booted; then systemctl daemon-reload; fi
    say "removed the program. No face, card or exit button works through this computer now."
    if grep -qs '^# facelatch begin' "$BOOT_CONFIG"; then
        say "kept the facelatch lines in $BOOT_CONFIG, which hold the relay off." \
            "Delete them only once it is disconnected."
    fi
}

erase_data() {
    rm -rf "$STATE" /etc/facelatch "$UNIT.d" "$BROKER.service.d"
    if getent passwd facelatch >/dev/null; then userdel facelatch; fi
    if getent group facelatch >/dev/null; then groupdel facelatch; fi
    say "deleted the people, journal and settings. A card can keep traces of deleted files."
}

usage() {
    cat <<END
Usage: sudo facelatch-installer [COMMAND]

  install         Install this version as a service, or upgrade to it. The default.
  upgrade SOURCE  Upgrade to a wheel, a clone, or git+https://HOST/PATH@TAG.
  rollback        Go back to the version and the people from before the last upgrade.
  hub             Install, with what the hub of a site needs.
  uninstall       Remove the program. Keep the people, journal and settings.
  purge --yes     Delete those too.
END
}

main() {
    for_hub=false
    case "$*" in
    "" | install)
        need_root
        check_system /etc/os-release
        one_at_a_time
        install_or_upgrade
        ;;
    upgrade) die "name the new version: upgrade WHEEL, or upgrade git+https://HOST/PATH@TAG" ;;
    "upgrade ${2:-}")
        check_source "$2"
        need_root
        check_system /etc/os-release
        upgrade_from "$2"
        ;;
    rollback | "rollback --yes")
        need_root
        one_at_a_time
        roll_back "${2:-}"
        ;;
    hub)
        need_root
        check_system /etc/os-release
        one_at_a_time
        for_hub=true
        if ! is_live_version; then install_or_upgrade; fi
        prepare_hub
        ;;
    uninstall)
        need_root
        one_at_a_time
        remove_program
        say "kept the people and journal in /var/lib/facelatch, and the settings in /etc/facelatch."
        ;;
    purge)
        die "purge deletes the people, journal and settings for good. To go ahead: purge --yes"
        ;;
    "purge --yes")
        need_root
        one_at_a_time
        remove_program
        erase_data
        ;;
    -h | --help) usage ;;
    *) die "unknown arguments '$*'. Use install, upgrade, rollback, hub, uninstall or purge." ;;
    esac
}

if [[ ${BASH_SOURCE[0]} == "$0" ]]; then main "$@"; fi
