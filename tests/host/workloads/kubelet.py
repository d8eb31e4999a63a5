"""Stands in for the kubelet, which would change this machine's control groups and kernel settings.

Usage: kubelet.py STATE. It runs the containers of every pod with crun, reports their state to the
API server, and serves exec over WebSocket (v5.channel.k8s.io). Pods share the loopback interface.
An image is a folder in STATE/images that becomes the container's /usr.
"""

import asyncio
import base64
import hashlib
import json
import ssl
import subprocess
import sys
import urllib.error
import urllib.parse
import urllib.request
from pathlib import Path

STATE = Path(sys.argv[1])
CRUN = ["crun", "--cgroup-manager=disabled", f"--root={STATE}/crun"]
# What containerd gives a container.
CAPABILITIES = [
    *("AUDIT_WRITE", "CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "KILL", "MKNOD", "NET_RAW"),
    *("NET_BIND_SERVICE", "SETFCAP", "SETGID", "SETPCAP", "SETUID", "SYS_CHROOT"),
]
STATUSES = {
    "initContainers": "initContainerStatuses",
    "containers": "containerStatuses",
    "ephemeralContainers": "ephemeralContainerStatuses",
}
WEBSOCKET_GUID = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
BINARY, CLOSE, PING, PONG = 2, 8, 9, 10
STDIN, STDOUT, STDERR, RESULT, END_OF_STREAM = 0, 1, 2, 3, 255

containers = {}  # the crun of each, by container_id()
reported = {}  # the status of each pod, by its uid


def container_id(namespace, pod, container):
    return f"{namespace}_{pod}_{container}"


def api(path, patch=None):
    request = urllib.request.Request(
        f"https://127.0.0.1:6443/api/v1/{path}",
        data=patch and json.dumps(patch).encode(),
        method="PATCH" if patch else "GET",
        headers={"Authorization": "Bearer admin", "Content-Type": "application/merge-patch+json"},
    )
    context = ssl.create_default_context(cafile=STATE / "tls.crt")
    return json.load(urllib.request.urlopen(request, context=context))


def pid_of(name):
    path = STATE / "containers" / name / "pid"
    return path.exists() and int(path.read_text() or 0)


def bind(source, destination, mode="ro"):
    return {"destination": destination, "source": str(source), "options": ["rbind", mode]}


def oci_config(pod, spec):
    namespace, name = pod["metadata"]["namespace"], pod["metadata"]["name"]
    security = spec.get("securityContext", {})
    added = security.get("capabilities", {}).get("add", [])
    capabilities = [f"CAP_{each}" for each in CAPABILITIES + added]
    user = security.get("runAsUser", 0)
    pids = {"type": "pid"}
    if target := spec.get("targetContainerName"):
        pids["path"] = f"/proc/{pid_of(container_id(namespace, name, target))}/ns/pid"
    volumes = {each["name"]: each["hostPath"]["path"] for each in pod["spec"].get("volumes", [])}
    return {
        "ociVersion": "1.0.2",
        "hostname": name,
        "root": {"path": "root", "readonly": security.get("readOnlyRootFilesystem", False)},
        "process": {
            "args": spec["command"] + spec.get("args", []),
            "cwd": "/",
            "env": ["PATH=/usr/bin", *(f"{e['name']}={e['value']}" for e in spec.get("env", []))],
            "user": {"uid": user, "gid": user},
            "capabilities": {
                "bounding": capabilities,
                **dict.fromkeys(["effective", "permitted"], [] if user else capabilities),
            },
        },
        "mounts": [
            {"destination": "/proc", "type": "proc", "source": "proc"},
            {"destination": "/dev", "type": "tmpfs", "source": "dev"},
            {"destination": "/dev/shm", "type": "tmpfs", "source": "shm", "options": ["noexec"]},
            bind(STATE / "images" / spec["image"], "/usr"),
            bind("/etc", "/etc"),
            bind("/sys", "/sys"),
            *(bind(volumes[m["name"]], m["mountPath"], "rw") for m in spec.get("volumeMounts", [])),
        ],
        "linux": {"namespaces": [pids, {"type": "mount"}, {"type": "uts"}, {"type": "ipc"}]},
    }


def start(name, config):
    bundle = STATE / "containers" / name
    for folder in "tmp", "root":
        (bundle / "root" / folder).mkdir(parents=True)
    (bundle / "root/tmp").chmod(0o1777)
    for folder in "bin", "lib", "lib64":
        (bundle / "root" / folder).symlink_to(f"usr/{folder}")
    (bundle / "config.json").write_text(json.dumps(config))
    command = [*CRUN, "run", "--no-new-keyring", "--pid-file=pid", name]
    return subprocess.Popen(command, cwd=bundle, stdin=subprocess.DEVNULL)


def sync_container(name, pod, spec):
    """Returns its state."""
    if not (STATE / "images" / spec["image"]).exists():
        return {"waiting": {"reason": "ErrImagePull", "message": f'no image "{spec["image"]}"'}}
    if name not in containers:
        containers[name] = start(name, oci_config(pod, spec))
    if containers[name].poll() is not None:
        return {"terminated": {"exitCode": containers[name].returncode, "reason": "Error"}}
    if not pid_of(name):
        return {"waiting": {"reason": "ContainerCreating"}}
    return {"running": {"startedAt": pod["metadata"]["creationTimestamp"]}}


def sync():
    wanted = set()
    for pod in api("pods")["items"]:
        namespace, pod_name = pod["metadata"]["namespace"], pod["metadata"]["name"]
        status = {"phase": "Running"}
        for kind, member in STATUSES.items():
            for spec in pod["spec"].get(kind, []):
                name = container_id(namespace, pod_name, spec["name"])
                wanted.add(name)
                state = sync_container(name, pod, spec)
                status.setdefault(member, []).append({"name": spec["name"], "state": state})
        if status != reported.get(pod["metadata"]["uid"]):
            api(f"namespaces/{namespace}/pods/{pod_name}/status", {"status": status})
            reported[pod["metadata"]["uid"]] = status
    for name in set(containers) - wanted:
        subprocess.run([*CRUN, "kill", name, "KILL"], stderr=subprocess.DEVNULL)
        containers.pop(name).wait()
        subprocess.run(["rm", "-r", STATE / "containers" / name], check=True)


def send(writer, payload, opcode=BINARY):
    size = len(payload)
    length = bytes([size]) if size < 126 else b"\x7e" + size.to_bytes(2)
    writer.write(bytes([0x80 | opcode]) + length + payload)


async def receive(reader):
    """One message, as its opcode and payload."""
    first, second = await reader.readexactly(2)
    size = second & 0x7F
    if size >= 126:
        size = int.from_bytes(await reader.readexactly(2 if size == 126 else 8))
    mask = (await reader.readexactly(4) * (size // 4 + 1))[:size]
    payload = (int.from_bytes(await reader.readexactly(size)) ^ int.from_bytes(mask)).to_bytes(size)
    return first & 0x0F, payload + (b"" if first & 0x80 else (await receive(reader))[1])


async def copy_input(reader, writer, stdin):
    try:
        while (message := await receive(reader))[0] != CLOSE:
            opcode, payload = message
            if opcode == PING:
                send(writer, payload, PONG)
            elif payload[0] == STDIN:
                stdin.write(payload[1:])
                await stdin.drain()
            elif payload[0] == END_OF_STREAM:
                stdin.close()
    except (asyncio.IncompleteReadError, ConnectionError):
        pass
    stdin.close()


async def copy_output(stream, writer, channel):
    while data := await stream.read(32768):
        send(writer, bytes([channel]) + data)


async def serve_exec(reader, writer):
    request, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
    headers = {name.lower(): value for name, value in (line.split(": ", 1) for line in lines)}
    url = urllib.parse.urlsplit(request.split()[1])
    key = hashlib.sha1((headers["sec-websocket-key"] + WEBSOCKET_GUID).encode()).digest()
    writer.write(
        b"HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
        b"Sec-WebSocket-Protocol: v5.channel.k8s.io\r\n"
        b"Sec-WebSocket-Accept: " + base64.b64encode(key) + b"\r\n\r\n"
    )
    process = await asyncio.create_subprocess_exec(
        *(*CRUN, "exec", container_id(*url.path.split("/")[2:])),
        *urllib.parse.parse_qs(url.query)["command"],
        **dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE),
    )
    copying = asyncio.create_task(copy_input(reader, writer, process.stdin))
    await asyncio.gather(
        copy_output(process.stdout, writer, STDOUT), copy_output(process.stderr, writer, STDERR)
    )
    result = {"status": "Success"}
    if code := await process.wait():
        details = {"causes": [{"reason": "ExitCode", "message": str(code)}]}
        result = {"status": "Failure", "reason": "NonZeroExitCode", "details": details}
    send(writer, bytes([RESULT]) + json.dumps(result).encode())
    send(writer, (1000).to_bytes(2), CLOSE)
    await copying
    writer.close()


async def main():
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(STATE / "tls.crt", STATE / "tls.key")
    async with await asyncio.start_server(serve_exec, "127.0.0.1", 10250, ssl=context):
        while True:
            try:
                await asyncio.to_thread(sync)
            except urllib.error.HTTPError as error:
                if error.code != 404:  # a pod may be deleted at any time
                    raise
            await asyncio.sleep(0.3)


asyncio.run(main())
