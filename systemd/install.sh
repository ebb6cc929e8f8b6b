#!/bin/bash
# Install, upgrade or remove the door on 64-bit Raspberry Pi OS. See `facelatch manual install`.
set -euo pipefail
umask 022

HERE=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
readonly HERE
# A virtual environment cannot be moved, so each is built in place and a link picks the live one.
readonly LIVE=/opt/facelatch RELEASES=/opt/facelatch-releases
readonly COMMAND=/usr/local/bin/facelatch
readonly SETTINGS=/etc/facelatch/door.toml
readonly RUNTIME=/run/facelatch
readonly UNIT=/etc/systemd/system/facelatch.service
readonly USERS=/etc/sysusers.d/facelatch.conf
readonly FOLDERS=/etc/tmpfiles.d/facelatch.conf
readonly WATCHDOG=/etc/systemd/system.conf.d/facelatch-watchdog.conf
readonly PACKAGES=(python3-venv python3-numpy python3-picamera2 python3-lgpio dbus)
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

need_root() {
    [[ $(id -u) == 0 ]] || die "this needs root. Run it with sudo."
}

one_at_a_time() {
    exec 9>/run/facelatch-install.lock
    flock --nonblock 9 || die "another install.sh is running. Wait for it to end."
}

# check_system OS_RELEASE_FILE
check_system() {
    # Not uname: the 32-bit system boots a 64-bit kernel on a Pi 4 or 5.
    [[ $(getconf LONG_BIT) == 64 ]] ||
        die "this system is 32-bit. Write 64-bit Raspberry Pi OS to the card."
    local name
    name=$(sed -n 's/^VERSION_CODENAME=//p' "$1" | tr -d \")
    [[ $name == bookworm || $name == trixie ]] ||
        die "this system is ${name:-unknown}. Use Raspberry Pi OS Bookworm or Trixie."
}

install_packages() {
    local states
    states=$(dpkg-query -Wf '${db:Status-Status}\n' "${PACKAGES[@]}" 2>&1 | sort -u) || true
    [[ $states != installed ]] || return 0
    apt-get update -qq || say "apt's lists may be out of date."
    DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${PACKAGES[@]}" ||
        die "apt could not install ${PACKAGES[*]}. Check the network, and that this is Raspberry Pi OS."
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
    local numpy
    say "building $release"
    /usr/bin/python3 -m venv --system-site-packages "$release"
    numpy=$("$release/bin/python" -I -c 'import numpy; print(numpy.__version__)')
    constraints "$numpy" >"$release/constraints.txt"
    "$release/bin/pip" install --quiet --no-cache-dir --only-binary :all: \
        --constraint "$release/constraints.txt" "$HERE/..[starter]" ||
        die "pip failed. Check the network and the free space, then run this again."
    # lgpio makes a FIFO in the working directory.
    (cd "$scratch" && ORT_DISABLE_TELEMETRY=1 "$release/bin/python" -I -c \
        'import cv2, lgpio, onnxruntime, picamera2, edge.interfaces.cli.main, edge.control.daemon, edge.vision.loop') ||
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

place_system_files() {
    install -D -m 644 "$HERE/facelatch.sysusers" "$USERS"
    install -D -m 644 "$HERE/facelatch.tmpfiles" "$FOLDERS"
    install -D -m 644 "$HERE/facelatch.service" "$UNIT"
    systemd-sysusers "$USERS"
    systemd-tmpfiles --create "$FOLDERS"
    ln -sfn "$LIVE/bin/facelatch" "$COMMAND"
    if booted; then systemctl daemon-reload; fi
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
    sleep "$TRIAL_SECONDS" 9>&- # after a hang-up it lives on, and must not keep the lock
    systemctl is-active --quiet facelatch &&
        [[ $(systemctl show --value -p InvocationID facelatch) == "$first" ]] &&
        # A door that refuses its settings stays up too, for the way out alone.
        [[ $("$LIVE/bin/facelatch" status --json) != *'"settings":'* ]]
}

save_system_files() {
    local file
    mkdir "$scratch/saved"
    for file in "$UNIT" "$USERS" "$FOLDERS"; do
        if [[ -e $file ]]; then cp -p "$file" "$scratch/saved/${file//\//%}"; fi
    done
}

roll_back() {
    local file
    point_at "$previous"
    for file in "$UNIT" "$USERS" "$FOLDERS"; do
        if [[ -e $scratch/saved/${file//\//%} ]]; then cp -p "$scratch/saved/${file//\//%}" "$file"; fi
    done
    if booted; then systemctl daemon-reload; fi
    if $was_wanted; then systemctl restart facelatch; fi
    say "went back to the previous version." >&2
}

clean_up() {
    set +e
    trap '' HUP INT TERM PIPE # a dropped SSH session must not cut the way back short
    if $on_trial; then roll_back; fi
    rm -f "$RUNTIME/upgrading"
    local one
    for one in "$RELEASES"/*; do
        [[ $one -ef $LIVE ]] || rm -rf "$one"
    done
    rm -rf "$scratch"
}

lock_at_boot() { "$release/bin/python" -I -m edge.hardware.boot "$SETTINGS"; }

# Not a reason to go back: a bundle in a newer format can be installed only after the upgrade.
warn_of_unusable_bundle() {
    local bundle=/var/lib/facelatch/installed.bundle
    local load='from sys import argv; from pathlib import Path; from edge.recognition.bundle import contents
contents.load_bundle(Path(argv[1]))'
    [[ ! -e $bundle ]] ||
        runuser -u facelatch -- "$release/bin/python" -I -c "$load" "$bundle" 2>/dev/null ||
        say "no face opens the door: this version cannot load its bundle. Train and install a new one."
}

install_afresh() {
    point_at "$release"
    place_system_files
    arm_hardware_watchdog "$WATCHDOG"
    admit_owner
    if [[ ! -e $SETTINGS ]] || ! lock_at_boot; then
        say "installed, but not started. Next: sudo facelatch setup"
        return
    fi
    systemctl enable --quiet facelatch
    if booted; then
        door_starts_and_stays_up || die "installed, but the door fails. See: journalctl -u facelatch"
    fi
    say "installed, with the settings in $SETTINGS."
}

upgrade() {
    if [[ -e $SETTINGS ]]; then
        lock_at_boot || die "not upgraded. Put that right, then run this again."
    fi
    if door_is_wanted; then was_wanted=true; fi
    previous=$(realpath "$LIVE")
    save_system_files
    on_trial=true
    # While this is there, the new version leaves the old one's rules as they are on the card.
    [[ ! -d $RUNTIME ]] || touch "$RUNTIME/upgrading"
    point_at "$release"
    place_system_files
    if $was_wanted; then
        door_starts_and_stays_up || die "the new version fails. See: journalctl -u facelatch"
    fi
    on_trial=false
    rm -f "$RUNTIME/upgrading"
    arm_hardware_watchdog "$WATCHDOG"
    admit_owner
    if $was_wanted; then
        say "upgraded, and the door is running."
    elif [[ -e $SETTINGS ]]; then
        say "upgraded. The door was stopped; to start it: sudo systemctl enable --now facelatch"
    else
        say "upgraded, but not started. Next: sudo facelatch setup"
    fi
}

install_or_upgrade() {
    [[ -f $HERE/../requirements.lock ]] || die "run this from a whole copy of the repository."
    install_packages
    on_trial=false was_wanted=false
    scratch=$(mktemp -d)
    trap clean_up EXIT
    mkdir -p "$RELEASES"
    adopt_hand_made_environment
    release=$(mktemp -d "$RELEASES/$(date +%F)-XXXX")
    chmod 755 "$release"
    build
    if [[ -e $LIVE && -e $UNIT ]]; then upgrade; else install_afresh; fi
    warn_of_unusable_bundle
}

remove_program() {
    if [[ -e $UNIT ]]; then
        # First, while the program that locks the door is still there.
        if booted; then systemctl stop facelatch; fi
        systemctl disable --quiet facelatch
    fi
    rm -rf "$UNIT" "$USERS" "$FOLDERS" "$WATCHDOG" "$COMMAND" "$LIVE" "$RELEASES" "$RUNTIME"
    if booted; then systemctl daemon-reload; fi
    say "removed the program. No face, card or exit button works through this Pi now."
    if grep -qs '^# facelatch begin' /boot/firmware/config.txt; then
        say "kept the facelatch lines in /boot/firmware/config.txt, which hold the relay off." \
            "Delete them only once it is disconnected."
    fi
}

erase_data() {
    rm -rf /var/lib/facelatch /etc/facelatch "$UNIT.d"
    if getent passwd facelatch >/dev/null; then userdel facelatch; fi
    if getent group facelatch >/dev/null; then groupdel facelatch; fi
    say "deleted the people, journal and settings. A card can keep traces of deleted files."
}

main() {
    case "$*" in
    "" | install)
        need_root
        check_system /etc/os-release
        one_at_a_time
        install_or_upgrade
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
    -h | --help) echo "usage: sudo $0 [install | uninstall | purge --yes]" ;;
    *) die "unknown arguments '$*'. Use install, uninstall or purge --yes." ;;
    esac
}

if [[ ${BASH_SOURCE[0]} == "$0" ]]; then main "$@"; fi
