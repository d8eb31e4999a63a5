"""Parks the main thread in the main interpreter, and two others in interpreters of their own."""

import os
import threading
import time

try:
    import _interpreters as interpreters
except ImportError:
    import _xxsubinterpreters as interpreters

ready, tell = os.pipe()


def host(name):
    code = f"import os, time\ndef {name}(): os.write({tell}, b'.'); time.sleep(600)\n{name}()"
    interpreters.run_string(interpreters.create(), code)


def nap():
    print("{}", flush=True)
    time.sleep(600)


for name in ("first", "second"):
    threading.Thread(target=host, args=[name], name=name).start()
    os.read(ready, 1)
nap()
