"""Suspends asyncio tasks, and prints a line."""

import asyncio


async def query(event):
    await event.wait()


async def handle(event):
    await query(event)


async def rows():
    yield 1
    await asyncio.sleep(600)


async def stream():
    async with asyncio.Semaphore():
        async for _ in rows():
            pass


async def guarded(lock):
    async with lock:
        pass


async def main():
    event, lock = asyncio.Event(), asyncio.Lock()
    await lock.acquire()
    kept = [asyncio.create_task(handle(event)) for _ in range(200)]
    kept += [asyncio.create_task(stream(), name="streamer"), asyncio.create_task(guarded(lock))]
    kept += [asyncio.create_task(asyncio.sleep(0), name="finished")]
    await asyncio.sleep(0.01)
    asyncio.get_running_loop().call_soon(lambda: print("{}", flush=True))
    await asyncio.gather(*kept)


asyncio.run(main())
