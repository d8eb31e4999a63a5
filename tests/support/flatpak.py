"""A Flatpak runtime made of the installed Debian packages. It stands in for GNOME's, which the
tests cannot download."""

import hashlib
import os
import shutil
import subprocess
from pathlib import Path

PLATFORM = "org.example.Platform"
SDK = "org.example.Sdk"
BRANCH = "1"

PACKAGES = """bash dash coreutils findutils grep sed libc-bin gcc libc6-dev meson pkgconf gettext
    libadwaita-1-dev libgtksourceview-5-dev libjson-glib-dev librsvg2-dev librsvg2-common
    libxml2-utils desktop-file-utils fonts-cantarell flatpak-xdg-utils"""

ASSEMBLE = r"""
mkdir -p tree/files tree/usr/etc
xargs dpkg -L | sed -nE 's,^/usr/,,p; s,^/((s?bin|lib|lib64)/),\1,p' |
  grep -Ev '^share/(doc|man|locale)/|/dri/|libLLVM' | sort -u |
  tar -C /usr -c --no-recursion --ignore-failed-read -T - 2>/dev/null | tar -C tree/usr -x
ln -sf gcc tree/usr/bin/cc
ln -sf ../libexec/flatpak-xdg-utils/flatpak-spawn tree/usr/bin/
cp -rL /etc/fonts tree/usr/etc/
cp -a /usr/share/mime tree/usr/share/
cp /usr/lib/*/gdk-pixbuf-2.0/2.10.0/loaders.cache tree/usr/lib/*/gdk-pixbuf-2.0/2.10.0/
glib-compile-schemas tree/usr/share/glib-2.0/schemas
find tree/usr -type f -perm /6000 -delete

arch=$(flatpak --default-arch)
ostree init --repo=repo --mode=bare-user-only
for id in $SDK $PLATFORM; do
  printf '[Runtime]\nname=%s\nruntime=%s\nsdk=%s\n' \
    $id $PLATFORM/$arch/$BRANCH $SDK/$arch/$BRANCH >tree/metadata
  flatpak build-export --runtime --disable-fsync repo tree $BRANCH
done
flatpak --user remote-add --no-gpg-verify local "$PWD/repo"
ostree config --repo="$FLATPAK_USER_DIR/repo" set core.fsync false
flatpak --user install --noninteractive local $SDK $PLATFORM
flatpak --user remote-modify --disable local
chmod -R go+rX "$FLATPAK_USER_DIR"
rm -rf tree repo
"""


def installed_closure(packages):
    command = ["apt-cache", "depends", "--recurse", "--installed", "--important", *packages.split()]
    wanted = set(subprocess.check_output(command, text=True).splitlines())
    listing = subprocess.check_output(["dpkg-query", "--show"], text=True).splitlines()
    versions = dict(line.split("\t") for line in listing)
    return {name: version for name, version in versions.items() if name.split(":")[0] in wanted}


def install_runtime(cache):
    """Make the runtime the sandbox's system-wide one. It is assembled once per set of packages."""
    packages = installed_closure(PACKAGES)
    key = hashlib.sha256(f"{ASSEMBLE}{packages}".encode()).hexdigest()
    work = cache / "flatpak-runtime"
    if not (work / key).exists():
        shutil.rmtree(work, ignore_errors=True)
        work.mkdir(parents=True)
        names = {"PLATFORM": PLATFORM, "SDK": SDK, "BRANCH": BRANCH}
        subprocess.run(
            ["sh", "-euc", ASSEMBLE],
            input="\n".join(packages).encode(),
            cwd=work,
            env=os.environ | names | {"FLATPAK_USER_DIR": str(work / "installation")},
            check=True,
        )
        (work / key).touch()

    Path("/var/lib/flatpak").mkdir(exist_ok=True)
    subprocess.run(["mount", "--bind", work / "installation", "/var/lib/flatpak"], check=True)


def has_library(name):
    return any(Path("/var/lib/flatpak/runtime", PLATFORM).glob(f"*/*/active/files/lib/*/{name}"))
