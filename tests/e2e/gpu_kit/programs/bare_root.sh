#!/bin/sh
# usage: unshare -Urmn bare_root.sh KIT STAND-INS [OPTION...]
#
# Runs the kit in a root that has only glibc, Python with the libraries that it needs, and the
# stand-ins. There is no shell, compiler, header or network. The results go to ./results.
set -eu
kit=$1
standins=$2
shift 2

python=$(python3 -c 'import os, sys; print(os.path.realpath(sys.executable))')
stdlib=$("$python" -c 'import sysconfig; print(sysconfig.get_path("stdlib"))')
modules=$("$python" -c 'import _ctypes, zlib
print(*(getattr(module, "__file__", "") for module in (_ctypes, zlib)))')

share() {
	mkdir -p "root$2"
	mount --rbind "$1" "root$2"
}

mkdir root results
mount -t tmpfs none root
mkdir root/tmp

# shellcheck disable=SC2086
ldd "$python" $modules "$kit/lib/libdiagtrace.so" |
	sed -n 's|^\t[^/]*\(/.*\) (0x.*|\1|p' | sort -u | xargs cp -L --parents -t root "$python"
libc=$(find root -name libc.so.6)
cp "$(dirname "${libc#root}")"/librt.so.1 "$(dirname "$libc")"
share "$stdlib" "$stdlib"
share "$kit" /kit
share "$standins" /cuda
share results /results
share /proc /proc
share /dev /dev

exec env -i LD_LIBRARY_PATH=/cuda/runtime:/cuda "$(PATH=$PATH:/usr/sbin command -v chroot)" root \
	"$python" /kit/run.py --output /results "$@"
