#!/bin/bash
# Boot a native root from make-root.sh and run checks.sh in it:
# boot.sh ROOT BUNDLE RESIDENT.mkv [NSPAWN_OPTION...]
#
# The released version must be able to open BUNDLE. PARTS chooses among the checks.
set -euo pipefail

root=$1
install -D -m 644 "$2" "$root/srv/faces/door.bundle"
install -D -m 644 "$3" "$root/srv/faces/resident.mkv"
shift 3
repository=$(realpath "$(dirname "$0")/../..")
echo "${PARTS:-from-clone from-release hub}" >"$root/srv/parts"
rm -rf "$root/srv/released" "$root/srv/facelatch.git"
git -C "$repository" archive --prefix=released/ 1c2755e | tar -x -C "$root/srv"
git clone --quiet --bare --depth 1 "file://$repository" "$root/srv/facelatch.git"
rm -f "$root/var/log/checks.log"
status=0
systemd-nspawn --quiet --directory "$root" --bind-ro "$repository:/srv/facelatch" \
    --link-journal=no --console=pipe "$@" --boot -- --show-status=no \
    systemd.run=/srv/facelatch/systemd/trial/checks.sh </dev/null || status=$?
cat "$root/var/log/checks.log"
exit "$status"
