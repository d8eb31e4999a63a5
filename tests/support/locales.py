"""Other languages. They are installed inside the sandbox, since glibc leaks memory with LOCPATH."""

import functools
import subprocess


@functools.cache
def speaking(locale):
    """The environment of a user of a locale such as "de_DE"."""
    name = f"{locale}.UTF-8"
    subprocess.run(["localedef", "--no-archive", "-i", locale, "-f", "UTF-8", name], check=True)
    return {"LANG": name}
