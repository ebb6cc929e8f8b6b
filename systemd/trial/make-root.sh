#!/bin/bash
# Make a Debian root that passes for Raspberry Pi OS: make-root.sh RELEASE ARCH ROOT [MIRROR]
#
# Raspberry Pi's own two packages are stand-ins, offered by an apt source inside the root.
set -euo pipefail

release=$1 arch=$2 root=$(realpath -m "$3")
# shellcheck disable=SC2016  # apt's own placeholder
mirror=${4:-$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)}
here=$(dirname "$(realpath "$0")")
inside() { "$here/enter.sh" "$root" "$@"; }

# stand_in MODULE DEPENDS, with the module's source on standard input
stand_in() {
    local name=python3-$1 tree=$root/tmp/$1
    install -D -m 644 /dev/stdin "$tree/usr/lib/python3/dist-packages/$1.py"
    install -D -m 644 /dev/stdin "$tree/DEBIAN/control" <<END
Package: $name
Version: 0
Architecture: all
Depends: $2
Maintainer: facelatch
Description: stand-in for Raspberry Pi's package
END
    dpkg-deb --build "$tree" "$root/srv/stand-ins/$name.deb"
    cat "$tree/DEBIAN/control" - >>"$root/srv/stand-ins/Packages" <<END
Filename: ./$name.deb
Size: $(stat -c %s "$root/srv/stand-ins/$name.deb")
SHA256: $(sha256sum <"$root/srv/stand-ins/$name.deb" | cut -c -64)

END
    rm -r "$tree"
}

debootstrap --foreign --arch="$arch" --variant=minbase --include=systemd,dbus,sudo \
    "$release" "$root" "$mirror"
inside env container=lxc /debootstrap/debootstrap --second-stage # a user namespace has no mknod
echo "deb $mirror $release main" >"$root/etc/apt/sources.list"

mkdir -p "$root/srv/stand-ins" "$root/boot/firmware"
echo 'deb [trusted=yes] file:/srv/stand-ins ./' >"$root/etc/apt/sources.list.d/stand-ins.list"
stand_in picamera2 'python3-numpy, python3-pil, python3-bottleneck' <<'END'
import bottleneck  # compiled against apt's NumPy, as the real one's simplejpeg is


def Picamera2():
    raise RuntimeError("no camera is attached")
END
{
    echo 'import os; os.environ["FAKE_LGPIO_DIR"] = "/run/facelatch"'
    cat "$here/../../tests/rig/fakes/lgpio.py"
} | stand_in lgpio python3

printf 'camera_auto_detect=1\n\n[cm4]\notg_mode=1\n' >"$root/boot/firmware/config.txt"
inside groupadd --system gpio
inside useradd --create-home --groups sudo pi
echo 'pi ALL=(ALL) NOPASSWD: ALL' >"$root/etc/sudoers.d/pi"

# pip in the root trusts what the host trusts.
install -D -m 644 /etc/ssl/certs/ca-certificates.crt "$root/etc/host-certificates.crt"
printf '[global]\ncert = /etc/host-certificates.crt\n' >"$root/etc/pip.conf"
