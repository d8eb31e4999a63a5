"""Jobs that mostly wait: some for good, and some that only look so. Usage: waits.py NAME

Each runs in a folder of its own. Programs that are no part of the job get a session of their own.
"""

import asyncio
import fcntl
import http.client
import http.server
import logging
import multiprocessing
import os
import queue
import signal
import socket
import sqlite3
import subprocess
import sys
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor


def ready():
    print(f"[{os.getpid()}]", flush=True)


def in_thread(function, *args):
    thread = threading.Thread(target=function, args=args, daemon=True)
    thread.start()
    return thread


def outside(function, *args):
    if os.fork() == 0:
        os.setsid()
        os.chdir("/")
        if os.fork() == 0:
            signal.alarm(600)
            function(*args)
        os._exit(0)
    os.wait()


def heartbeat():
    while True:
        time.sleep(0.25)


class Upstream(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        time.sleep(float(self.path[1:]))
        self.send_response(204)
        self.end_headers()

    def log_message(self, *_):
        pass


def start_upstream():
    http.server.ThreadingHTTPServer.request_queue_size = 64
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Upstream) as server:
        outside(server.serve_forever)
        return server.server_port


def ask(port, seconds, timeout=None):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=timeout)
    connection.request("GET", f"/{seconds}")
    connection.getresponse()
    connection.close()


def reentry():
    lock = threading.Lock()

    def flush():
        with lock:
            pass

    in_thread(heartbeat)
    with lock:
        ready()
        flush()


def join_under_lock():
    lock = threading.Lock()

    def finish():
        with lock:
            pass

    with lock:
        worker = in_thread(finish)
        ready()
        worker.join()


def call_under_lock():
    port, lock = start_upstream(), threading.Lock()

    def refresh():
        with lock:
            ask(port, 600)

    def look_up():
        with lock:
            pass

    in_thread(refresh)
    time.sleep(0.2)
    for _ in range(3):
        in_thread(look_up)
    ready()
    heartbeat()


def convoy():
    lock = threading.Lock()

    def record():
        while True:
            with lock:
                time.sleep(0.02)
            time.sleep(0.002)

    threads = [in_thread(record) for _ in range(6)]
    ready()
    threads[0].join()


def nested_tasks():
    def split(pool):
        time.sleep(0.1)
        return pool.submit(len, "").result()

    pool = ThreadPoolExecutor(2)
    futures = [pool.submit(split, pool) for _ in range(2)]
    ready()
    futures[0].result()


def dead_producer():
    batches = queue.Queue()
    in_thread(batches.put, 1)
    ready()
    while True:
        batches.get()


def missing_task_done():
    items = queue.Queue()

    def consume():
        while True:
            items.get()

    in_thread(consume)
    items.put(1)
    ready()
    items.join()


def unread_child():
    child = subprocess.Popen(["yes"], stdout=subprocess.PIPE)
    ready()
    child.wait()


def unread_output():
    source, sink = os.pipe()
    outside(lambda: (os.close(sink), os.dup2(source, 0), os.execlp("sleep", "sleep", "600")))
    os.close(source)
    ready()
    os.write(sink, bytes(1 << 20))


def forked_lock():
    lock = threading.Lock()

    def count():
        with lock:
            pass

    lock.acquire()
    child = multiprocessing.get_context("fork").Process(target=count)
    child.start()
    lock.release()
    ready()
    child.join()


def die(_):
    os._exit(1)


def lost_task():
    with multiprocessing.get_context("fork").Pool(2) as pool:
        ready()
        pool.map(die, [0])


def file_lock():
    def hold(path):
        with open(path, "w") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            os.set_inheritable(file.fileno(), True)
            os.execlp("sleep", "sleep", "600")

    outside(hold, os.path.abspath("lock"))
    time.sleep(0.5)
    with open("lock", "w") as file:
        ready()
        fcntl.flock(file, fcntl.LOCK_EX)


def locked_database():
    holder = sqlite3.connect("db")
    holder.execute("begin exclusive")
    ready()
    sqlite3.connect("db", timeout=600).execute("create table t (x)")


def no_answer():
    port = start_upstream()
    ready()
    ask(port, 600)


def stopped():
    ready()
    os.kill(os.getpid(), signal.SIGSTOP)


def full_pool():
    port, pool = start_upstream(), ThreadPoolExecutor(3)
    in_thread(socket.create_server(("127.0.0.1", 0)).accept)
    for _ in range(10):
        pool.submit(ask, port, 0.7)
    ready()
    while True:
        pool.submit(ask, port, 0.7)
        time.sleep(0.1)


def crunch(seconds):
    time.sleep(seconds)


def lone_task():
    with ProcessPoolExecutor(3, multiprocessing.get_context("fork")) as pool:
        results = pool.map(crunch, [600, 0.1, 0.1])
        ready()
        list(results)


async def crossed_tasks():
    first, second = asyncio.Lock(), asyncio.Lock()

    async def debit():
        async with first:
            await asyncio.sleep(0.05)
            async with second:
                pass

    async def credit():
        async with second:
            await asyncio.sleep(0.05)
            async with first:
                pass

    ready()
    await asyncio.gather(debit(), credit())


async def dead_task():
    items = asyncio.Queue()
    items.put_nowait(1)
    ready()
    await items.join()


async def leaked_slots():
    slots = asyncio.Semaphore(2)

    async def handle():
        await slots.acquire()

    tasks = [asyncio.create_task(handle()) for _ in range(12)]
    ready()
    while tasks:
        await asyncio.sleep(0.2)


def blocked_hub():
    import gevent

    def charge():
        while True:
            time.sleep(0.2)
            gevent.sleep(0.01)

    greenlets = [gevent.spawn(charge), gevent.spawn(gevent.sleep, 600)]
    ready()
    gevent.joinall(greenlets)


def retrying_holder():
    lock = threading.Lock()

    def ping():
        time.sleep(0.2)

    def refresh():
        with lock:
            while True:
                ping()
                time.sleep(0.1)

    in_thread(refresh)
    time.sleep(0.1)
    ready()
    with lock:
        pass


def second_pool():
    other = ThreadPoolExecutor(1)
    other.submit(int)
    full_pool()


def one_worker_leaks():
    def work(leaks):
        lock = threading.Lock()
        in_thread(heartbeat)
        if leaks:
            in_thread(lock.acquire).join()
        with lock:
            pass
        time.sleep(600)

    def leak():
        work(True)

    context = multiprocessing.get_context("fork")
    workers = [context.Process(target=leak), context.Process(target=work, args=(False,))]
    for worker in workers:
        worker.start()
    ready()
    workers[0].join()


# Those that may be either.


def dead_consumer():
    items = queue.Queue(1)
    in_thread(heartbeat)
    ready()
    while True:
        items.put(1)


def slow_reader():
    reader, writer = multiprocessing.Pipe(False)

    def produce():
        while True:
            writer.send(bytes(1000000))

    def upload():
        while reader.recv():
            time.sleep(600)

    child = multiprocessing.get_context("fork").Process(target=produce)
    child.start()
    writer.close()
    in_thread(upload)
    ready()
    child.join()


async def crossed_on_one_line():
    async def transfer(source, target):
        async with source:
            await asyncio.sleep(0.01)
            async with target:
                pass

    first, second = asyncio.Lock(), asyncio.Lock()
    ready()
    await asyncio.gather(transfer(first, second), transfer(second, first), asyncio.sleep(600))


async def silent_peer():
    reader, writer = await asyncio.open_connection("127.0.0.1", start_upstream())
    writer.write(b"GET /600 HTTP/1.0\r\n\r\n")
    ready()
    await reader.read(1)


# The healthy ones.


def subscriber():
    with socket.create_server(("127.0.0.1", 0)) as server:
        outside(lambda: (server.accept(), time.sleep(600)))
        connection = socket.create_connection(server.getsockname())
    ready()
    connection.recv(1)


def long_poll():
    port = start_upstream()
    ready()
    ask(port, 600, timeout=900)


def slow_calls():
    port = start_upstream()
    ready()
    while True:
        ask(port, 2.5)


def busy_pool():
    with multiprocessing.get_context("fork").Pool(2) as pool:
        ready()
        pool.map(crunch, [600, 600])


def batch_of_downloads():
    port = start_upstream()
    with ThreadPoolExecutor(4) as pool:
        ready()
        list(pool.map(lambda _: ask(port, 0.2), range(2000)))


def fed_consumer():
    items = queue.Queue()

    def feed():
        time.sleep(600)
        items.put(1)

    in_thread(feed)
    ready()
    items.get()


def awaits_signal():
    stop = threading.Event()
    signal.signal(signal.SIGUSR1, lambda *_: stop.set())
    ready()
    stop.wait()


def awaits_child():
    ready()
    subprocess.run(["sleep", "600"], check=True)


async def limited_crawler():
    slots = asyncio.Semaphore(3)

    async def fetch():
        async with slots:
            await asyncio.sleep(0.1)

    ready()
    await asyncio.gather(*(fetch() for _ in range(2000)))


async def idle_consumers():
    items = asyncio.Queue()

    async def consume():
        await items.get()

    server = await asyncio.start_server(print, "127.0.0.1", 0)
    ready()
    await asyncio.gather(server.serve_forever(), *(consume() for _ in range(8)))


async def awaits_subprocess():
    child = await asyncio.create_subprocess_exec("sleep", "600")
    ready()
    await child.wait()


def tick_along():
    for _ in range(12_000):
        time.sleep(0.05)


async def awaits_process_pool():
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        result = asyncio.get_running_loop().run_in_executor(pool, tick_along)
        ready()
        await result


async def awaits_reading_thread():
    child = subprocess.Popen(["sleep", "600"], stdout=subprocess.PIPE)
    ready()
    await asyncio.to_thread(child.stdout.read)


async def two_limits():
    downloads, uploads = asyncio.Semaphore(2), asyncio.Semaphore(2)

    async def download():
        while True:
            async with downloads:
                await asyncio.sleep(0.5)

    async def upload():
        while True:
            async with uploads:
                await asyncio.sleep(0.5)

    ready()
    await asyncio.gather(*(stage() for stage in (download, upload) for _ in range(20)))


async def lone_coroutine():
    ready()
    while True:
        await asyncio.sleep(0.1)
        time.sleep(0.1)


async def lone_coroutine_with_threads():
    with ThreadPoolExecutor(1) as pool:
        ready()
        pool.submit(tick_along).result()


def start_workers(count, function):
    for _ in range(count):
        multiprocessing.get_context("fork").Process(target=function).start()
    ready()
    heartbeat()


def own_workers():
    tasks = multiprocessing.get_context("fork").Queue()

    def work():
        while True:
            subprocess.run(["sleep", tasks.get()], check=True)

    threading.Timer(0.2, tasks.put, ["600"]).start()
    start_workers(4, work)


def workers_take_turns():
    turns = multiprocessing.get_context("fork").Semaphore(2)

    def work():
        with turns:
            tick_along()

    start_workers(5, work)


def supervised_worker():
    start_workers(1, tick_along)


def timer():
    items = queue.Queue()
    threading.Timer(600, items.put, [1]).start()
    ready()
    items.get()


def iterates_over_events():
    events = queue.Queue()

    class Subscription:
        def __iter__(self):
            while True:
                yield events.get()

    def pump():
        while True:
            time.sleep(0.5)
            events.put(1)

    in_thread(pump)
    ready()
    for _ in Subscription():
        time.sleep(0.03)


def polled_batch():
    pool = ThreadPoolExecutor(2)
    for _ in range(9):
        pool.submit(tick_along)
    ready()
    heartbeat()


def leaked_semaphore():
    slots = threading.Semaphore(0)
    uploader = in_thread(lambda: slots.acquire())
    ready()
    uploader.join()


def at_prompt():
    os.dup2(os.pipe()[0], 0)
    ready()
    sys.stdout = open(os.devnull, "w")  # noqa: SIM115
    breakpoint()
    print("after")


def open_named_pipe(mode):
    os.mkfifo("pipe")
    return os.fdopen(os.open("pipe", os.O_RDWR), mode)


def logs_to_full_pipe():
    def log_all():
        while True:
            logging.warning("one more")

    logging.basicConfig(stream=open_named_pipe("w"))
    threads = [in_thread(log_all) for _ in range(3)]
    ready()
    threads[0].join()


def reads_named_pipe():
    lines = open_named_pipe("r")
    ready()
    lines.readline()


def few_connections():
    import urllib3

    def query():
        while True:
            pool.request("GET", "/0.1")

    pool = urllib3.HTTPConnectionPool("127.0.0.1", start_upstream(), maxsize=2, block=True)
    threads = [in_thread(query) for _ in range(10)]
    ready()
    threads[0].join()


async def takes_turns_in_helper():
    slots = asyncio.Semaphore(2)

    async def take():
        await slots.acquire()

    async def work():
        while True:
            await take()
            await asyncio.sleep(0.1)
            slots.release()

    ready()
    await asyncio.gather(*(work() for _ in range(40)))


async def quiet_connections():
    async def serve(reader, _):
        await reader.read()

    def connect():
        kept = [socket.create_connection(server.sockets[0].getsockname()) for _ in range(300)]
        time.sleep(len(kept))

    server = await asyncio.start_server(serve, "127.0.0.1", 0, backlog=400)
    outside(connect)
    await asyncio.sleep(0.3)
    ready()
    await server.serve_forever()


def unread_errors():
    command = ["sh", "-c", "yes >&2; true"]
    child = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    ready()
    child.stdout.read()


async def awaits_unread_child():
    child = await asyncio.create_subprocess_exec("yes", stdout=subprocess.PIPE)
    ready()
    await child.wait()


def joins_while_importing():
    with open("plugin.py", "w") as module:
        module.write(
            "import threading\n"
            "def warm_up(): import plugin\n"
            "thread = threading.Thread(target=warm_up)\n"
            "thread.start(), thread.join()\n"
        )
    sys.path.insert(0, "")
    ready()
    __import__("plugin")


def forked_queue():
    def report():
        progress.put(1)

    progress = queue.Queue()
    child = multiprocessing.get_context("fork").Process(target=report)
    in_thread(progress.mutex.acquire).join()
    child.start()
    ready()
    child.join()


def await_server(starts):
    if not starts:
        threading.Event().wait()


def lone_wait():
    with ProcessPoolExecutor(3, multiprocessing.get_context("forkserver")) as pool:
        results = pool.map(await_server, [False, True, True])
        time.sleep(2)
        ready()
        list(results)


def take_lines(lines):
    for line in iter(lines.get, None):
        print(line)


def missing_sentinel():
    context = multiprocessing.get_context("forkserver")
    lines = context.Queue()
    workers = [context.Process(target=take_lines, args=[lines]) for _ in range(2)]
    for worker in workers:
        worker.start()
    lines.put(None)
    multiprocessing.connection.wait([worker.sentinel for worker in workers])
    time.sleep(1)
    ready()
    for worker in workers:
        worker.join()


def handler_takes_lock():
    def on_alarm(*_):
        with lock:
            print("tick")

    lock = threading.Lock()
    signal.signal(signal.SIGALRM, on_alarm)
    with lock:
        signal.setitimer(signal.ITIMER_REAL, 0.01, 0.3)
        ready()
        time.sleep(1)


def export_metrics():
    in_thread(http.server.HTTPServer(("127.0.0.1", 0), Upstream).serve_forever)


def dead_producer_with_metrics():
    export_metrics()
    dead_producer()


def downloads_with_metrics():
    export_metrics()
    batch_of_downloads()


def own_workers_from_thread():
    in_thread(own_workers).join()


def unread_child_in_thread():
    in_thread(unread_child).join()


def joins_beside_listener():
    context = multiprocessing.get_context("forkserver")
    lines = context.Queue()
    context.Process(target=take_lines, args=[lines]).start()
    worker = context.Process(target=crunch, args=[600])
    worker.start()
    time.sleep(2)
    ready()
    worker.join()


def standby():
    def lead():
        with open("lock", "w") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            tick_along()

    start_workers(2, lead)


def full_prefetch_queue():
    def prefetch():
        while True:
            batches.put(1)

    batches = queue.Queue(2)
    in_thread(prefetch)
    ready()
    while batches.get():
        time.sleep(0.1)


def unfed_child():
    child = subprocess.Popen(["cat"], stdin=subprocess.PIPE)
    ready()
    child.wait()


def piling_threads():
    def await_receipt():
        threading.Event().wait()

    ready()
    while True:
        in_thread(await_receipt)
        time.sleep(0.04)


def generated_wrapper():
    wrappers = {}
    exec(compile("def call(function): function()", "<generated wrapper>", "exec"), wrappers)
    exec("def inner(function): call(function)", wrappers)
    ready()
    wrappers["inner"](queue.Queue().get)


def crossed_greenlets():
    import gevent.lock

    first, second = gevent.lock.Semaphore(), gevent.lock.Semaphore()

    def debit():
        with first:
            gevent.sleep(0.05)
            second.acquire()

    def credit():
        with second:
            gevent.sleep(0.05)
            with first:
                pass

    greenlets = [gevent.spawn(debit), gevent.spawn(credit), gevent.spawn(gevent.sleep, 999)]
    ready()
    gevent.joinall(greenlets)


def greenlets_take_turns():
    import gevent.lock

    slots = gevent.lock.Semaphore(2)

    def fetch():
        while True:
            with slots:
                gevent.sleep(0.1)

    ready()
    gevent.joinall([gevent.spawn(fetch) for _ in range(20)])


def worker_and_listener():
    context = multiprocessing.get_context("fork")
    lines, manager = context.Queue(), context.Manager()
    context.Process(target=lambda: lines.get()).start()
    worker = context.Process(target=tick_along)
    worker.start()
    ready()
    worker.join()
    manager.shutdown()


async def reads_child_slowly():
    async def read():
        while await child.stdout.read(100):
            await asyncio.sleep(0.1)

    child = await asyncio.create_subprocess_exec("yes", stdout=subprocess.PIPE)
    ready()
    await asyncio.gather(read(), child.wait())


async def one_long_hold():
    lock = asyncio.Lock()

    async def reindex():
        async with lock:
            while True:
                await asyncio.sleep(0.1)

    async def back_up():
        async with lock:
            pass

    async def export():
        async with lock:
            pass

    ready()
    await asyncio.gather(reindex(), back_up(), export())


def threads_come_and_go():
    ready()
    while True:
        in_thread(lambda: threading.Event().wait(6))
        time.sleep(0.05)


def flowing_pipeline():
    source = subprocess.Popen(["yes"], stdout=subprocess.PIPE)
    subprocess.Popen(["sh", "-c", "while read line; do sleep 1; done"], stdin=source.stdout)
    ready()
    source.wait()


def four_at_a_time():
    slots = multiprocessing.Semaphore(4)

    def upload():
        while True:
            with slots:
                time.sleep(0.1)
            time.sleep(0.001)

    threads = [in_thread(upload) for _ in range(16)]
    ready()
    threads[0].join()


def meet_at_barrier(work):
    context = multiprocessing.get_context("fork")
    barrier = context.Barrier(3)

    def run(number):
        for step in range(10**6):
            time.sleep(0.02)
            if number == 0:
                work(step)
            barrier.wait()

    for number in range(3):
        context.Process(target=run, args=[number]).start()
    ready()
    heartbeat()


def first_prepares_data():
    def prepare(_):
        with open(os.devnull, "wb", buffering=0) as file:
            while file.write(bytes(1 << 20)):
                time.sleep(0.05)

    meet_at_barrier(prepare)


def rare_checkpoint():
    def save(step):
        if step % 280 == 0:
            time.sleep(2)

    meet_at_barrier(save)


async def batch_beside_metrics():
    slots = asyncio.Semaphore(4)

    async def fetch():
        async with slots:
            await asyncio.sleep(0.1)

    await asyncio.start_server(print, "127.0.0.1", 0)
    tasks = [asyncio.create_task(fetch()) for _ in range(1500)]
    ready()
    await asyncio.gather(*tasks, asyncio.Event().wait())


if __name__ == "__main__":
    job = globals()[sys.argv[1]]()
    if job is not None:
        asyncio.run(job)
