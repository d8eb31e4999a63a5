# shellcheck shell=sh disable=SC2034
# The distribution's packages, by purpose. Names are Debian's unless the variable says otherwise.

build_packages='gcc libc6-dev meson ninja-build pkgconf gettext libxml2-utils libglib2.0-dev
  libjson-glib-dev libyajl-dev librsvg2-dev librsvg2-common libhdf5-dev liblzf-dev
  libgtk-4-dev libadwaita-1-dev libgtksourceview-5-dev adwaita-icon-theme fonts-cantarell
  libprotobuf-c-dev protobuf-c-compiler desktop-file-utils
  shared-mime-info ca-certificates python3'

lint_packages='git clang-format clang-tidy shellcheck mypy'

test_packages='util-linux mount passwd iproute2 procps locales python3-pytest python3-jsonschema
  dbus polkitd pkexec sudo libglib2.0-bin openssh-client openssh-server
  xvfb xauth openbox xdotool xclip imagemagick at-spi2-core python3-gi gir1.2-atspi-2.0
  python3-torch python3-venv gunicorn python3-rq python3-distributed python3-urllib3 redis-server
  linux-perf python3-yappi python3-h5py python3-pytest-timeout libdevel-nytprof-perl time
  python3-gevent python3-setproctitle
  appstream man-db zsh fish'

release_packages='flatpak-xdg-utils ostree python3-mpi4py openmpi-bin
  slurmctld slurmd slurm-client munge etcd-server containerd runc crun openssl
  clang libclang-rt-dev chromium
  gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user qemu-system-x86 qemu-system-arm
  fonts-noto-cjk sway wtype orca xdg-desktop-portal xdg-desktop-portal-gtk
  gir1.2-gtk-4.0 gdb python3-dbg python3-pandas uwsgi-core uwsgi-plugin-python3
  golang-go awscli pipx python3-wheel-whl'

flatpak_packages='flatpak flatpak-builder elfutils unzip ca-certificates'

deb_packages='build-essential debhelper'

fedora_packages='gcc glibc-static meson gettext libxml2 json-glib-devel yajl-devel librsvg2-devel
  hdf5-devel liblzf-devel gtk4-devel libadwaita-devel gtksourceview5-devel desktop-file-utils
  protobuf-c-devel protobuf-c-compiler'

arch_packages='base-devel meson glib2-devel json-glib yajl librsvg hdf5 liblzf gtk4 libadwaita
  protobuf-c gtksourceview5 desktop-file-utils'

suse_packages='gcc glibc-devel-static meson gettext-tools libxml2-tools json-glib-devel
  libyajl-devel librsvg-devel hdf5-devel liblzf-devel gtk4-devel libadwaita-devel
  gtksourceview5-devel libprotobuf-c-devel protobuf-devel desktop-file-utils'

# Unpacked for the emulated aarch64 machine.
arm_guest_packages='busybox-static libc6 libgcc-s1 python3.11-minimal libpython3.11-minimal
  libpython3.11-stdlib libexpat1 zlib1g libssl3 libffi8 libcrypt1 libuuid1'

# From conda-forge, for the test on the newest GTK.
newest_gtk_packages='gtk4 libadwaita gtksourceview librsvg json-glib glib yajl hdf5 liblzf
  protobuf-c pkg-config expat zlib liblzma-devel libxml2-devel xorg-xorgproto'

# From conda-forge. The stand-in for the kubelet needs a feature gate that later versions may lock.
kubernetes_packages='kubernetes-server=1.34 kubernetes-client=1.34 kubernetes-node=1.34'

# From conda-forge, beside Debian's own Python. Those with a t are free-threaded.
python_versions='3.9 3.10 3.12 3.13 3.13t 3.14 3.14t 3.15'
arm_python_versions='3.9 3.10 3.12 3.13 3.13t 3.14 3.14t'
