#!/bin/sh
# Runs a command as root in namespaces of its own, from the top of the source tree. It sees only
# its own processes and loopback; users, files and processes that it makes are gone when it ends.
# The tree is at /run/src, the build at /run/build, and py-spy at /usr/local/bin/py-spy.
set -eu

if [ "$(id -u)" != 0 ]; then
  exec sudo --preserve-env env PATH="$PATH" HOME="$HOME" "$0" "$@"
fi
if [ $$ != 1 ]; then
  exec unshare --mount --pid --net --uts --ipc --fork --kill-child --mount-proc "$0" "$@"
fi

export PATH="$PATH:/usr/sbin:/sbin:$HOME/.local/bin"
py_spy=$(command -v "${STAKEOUT_PY_SPY:-py-spy}") || {
  echo "The tests need py-spy. build-aux/check installs it." >&2
  exit 1
}
py_spy=$(realpath "$py_spy")
source=$(cd "$(dirname "$0")/.." && pwd)
build=$(realpath "${STAKEOUT_BUILD:-$source/_build}")

ip link set lo up
mount -t tmpfs -o mode=755 tmpfs /run
mkdir /run/src /run/build /run/home
mount --bind "$source" /run/src
mount --bind "$build" /run/build
if [ -d "$source/../shared/samples" ]; then
  mkdir /run/shared
  mount --bind "$source/../shared" /run/shared
fi
for folder in etc usr var; do
  mkdir -p /run/overlay/$folder/upper /run/overlay/$folder/work
  mount -t overlay overlay /$folder \
    -o lowerdir=/$folder,upperdir=/run/overlay/$folder/upper,workdir=/run/overlay/$folder/work
done

# Test users can't read the caller's home. Conda's py-spy loads libraries from ../lib.
if [ "$py_spy" != /usr/local/bin/py-spy ]; then
  rm -f /usr/local/bin/py-spy
  install -m 755 "$py_spy" /usr/local/bin/py-spy
  ldd "$py_spy" 2>/dev/null | sed -n 's,.* => \(.*/\.\./lib/.*\) (.*,\1,p' |
    xargs -r -d '\n' install -m 755 -t /usr/local/lib
fi
chmod 755 /usr/local /usr/local/bin /usr/local/lib

# A test program is named by its path in the build folder, which may lie under the old /tmp.
for argument; do
  shift
  case $argument in
  "$build"/*) set -- "$@" "/run/build${argument#"$build"}" ;;
  "${build#"$source"/}"/*) set -- "$@" "/run/build/${argument#"${build#"$source"/}"/}" ;;
  *) set -- "$@" "$argument" ;;
  esac
done

cd /run/src
mount -t tmpfs -o mode=1777 tmpfs /tmp
mkdir -m 1777 /tmp/.X11-unix
for user in alice bob carol; do
  userdel -f $user 2>/dev/null || :
  useradd -m -b /run/home -s /bin/sh $user
  install -d -o $user -m 700 /run/user/$user
done
mkdir /run/home/root

unset STAKEOUT_PY_SPY DISPLAY WAYLAND_DISPLAY DBUS_SESSION_BUS_ADDRESS LANGUAGE LC_ALL TMPDIR \
  XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME XDG_RUNTIME_DIR SUDO_UID
export PATH=/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin HOME=/run/home/root LANG=C.UTF-8 \
  STAKEOUT_BUILD=/run/build STAKEOUT_SHARED=/run/shared G_TEST_SRCDIR=/run/src/tests \
  LSAN_OPTIONS=print_suppressions=0:suppressions=/run/src/tests/lsan.supp \
  PYTHONDONTWRITEBYTECODE=1

# Not exec: pkexec refuses a caller whose process id is 1, and orphans need a reaper.
# Tests send the signals that nohup and background jobs ignore.
env --default-signal=HUP,INT,QUIT "$@"
