"""A local TCP proxy that adds latency in both directions, to simulate a remote Binder server."""

import asyncio
import contextlib
import threading
import time
from concurrent.futures import Future

ONE_WAY_LATENCY = 0.075  # seconds
CHUNK_SIZE = 1 << 20  # bytes
CLOSE_DELAY = 0.01  # seconds between the last delayed write and closing the connection
STARTUP_TIMEOUT = 10  # seconds


@contextlib.contextmanager
def start_latency_proxy(target_port, latency=ONE_WAY_LATENCY):
    """Yield a local port that forwards to `target_port`, adding `latency` seconds each way."""
    port_future = Future()
    shutdown_future = Future()

    def write_if_open(writer, data):
        if not writer.is_closing():
            writer.write(data)

    async def forward_stream(reader, writer):
        loop = asyncio.get_running_loop()
        with contextlib.suppress(OSError):
            while data := await reader.read(CHUNK_SIZE):
                loop.call_at(time.monotonic() + latency, write_if_open, writer, data)
        loop.call_later(latency + CLOSE_DELAY, writer.close)

    async def handle_connection(client_reader, client_writer):
        with contextlib.suppress(OSError, asyncio.CancelledError):
            target_reader, target_writer = await asyncio.open_connection("127.0.0.1", target_port)
            await asyncio.gather(
                forward_stream(client_reader, target_writer),
                forward_stream(target_reader, client_writer),
            )

    async def run_server():
        server = await asyncio.start_server(handle_connection, "127.0.0.1", 0)
        _, port = server.sockets[0].getsockname()
        port_future.set_result(port)
        await asyncio.wrap_future(shutdown_future)
        server.close()

    thread = threading.Thread(target=asyncio.run, args=[run_server()])
    thread.start()
    try:
        yield port_future.result(STARTUP_TIMEOUT)
    finally:
        shutdown_future.set_result(None)
        thread.join()
