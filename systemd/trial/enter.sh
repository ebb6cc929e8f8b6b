#!/bin/bash
# Run a command in a Debian root, arm64 or native: enter.sh ROOT COMMAND...
#
# qemu is registered in a user namespace of its own (Linux 6.7 or later), so the host is unchanged.
set -euo pipefail

if (($$ != 1)); then
    outside=$(readlink /proc/$$/ns/user)
    # Only a process outside the namespace may map more than one user into it.
    (
        while [[ $(readlink /proc/$$/ns/user) == "$outside" ]]; do sleep 0.02; done
        echo '0 0 65536' >/proc/$$/gid_map
        echo '0 0 65536' >/proc/$$/uid_map
    ) &
    # shellcheck disable=SC2016  # for the inner shell
    exec unshare --user sh -c 'until [ "$(id -u)" = 0 ]; do sleep 0.02; done; exec "$@"' - \
        unshare --mount --pid --kill-child bash "$0" "$@"
fi

root=$1
shift
mount -t proc proc "$root/proc"
mount --rbind /dev "$root/dev"
mount --rbind /sys "$root/sys"
if [[ $(uname -m) != aarch64 && -e $root/usr/lib/aarch64-linux-gnu ]]; then
    mount -t binfmt_misc none "$root/proc/sys/fs/binfmt_misc"
    cat /usr/lib/binfmt.d/qemu-aarch64.conf >"$root/proc/sys/fs/binfmt_misc/register"
    # qemu 7 shows the host's /proc/cpuinfo, and onnxruntime crashes on reading an x86 one.
    cpuinfo=$(mktemp)
    for ((core = 0; core < $(nproc --all); core++)); do
        printf '%s\t: %s\n' processor "$core" Features 'fp asimd evtstrm crc32 cpuid' \
            'CPU implementer' 0x41 'CPU architecture' 8 'CPU variant' 0x0 'CPU part' 0xd03 \
            'CPU revision' 4
        echo
    done >"$cpuinfo"
    mount --bind "$cpuinfo" "$root/proc/cpuinfo"
    rm "$cpuinfo"
fi
# The oldest core that runs a door, as in a Pi 3 or Zero 2 W: newer instructions then fail here too.
env -i HOME=/root LANG=C.UTF-8 PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin \
    QEMU_CPU=cortex-a53 chroot "$root" "$@"
exit # keeps this shell as process 1, so that the command gets signals as usual
