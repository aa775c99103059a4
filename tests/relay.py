"""A TCP relay on loopback, which puts an outage between a client and its server."""

import socket
import threading
from contextlib import contextmanager, suppress

from tests.servers import HOST


class Relay:
    """Within a `with` block, what is sent to `port` goes to the server.

    After `go_down`, connections are dropped. Data in either direction passes through `alter`,
    which may hang up by raising OSError.
    """

    def __init__(self, server_port, server_host=HOST):
        self._server = (server_host, server_port)
        self._is_down = False
        self._sockets = []
        self._hold = None
        self.alter = lambda data: data

    def __enter__(self):
        self._listener = socket.create_server((HOST, 0))
        self.port = self._listener.getsockname()[1]
        _in_background(self._accept)
        return self

    def __exit__(self, *error):
        self.go_down()
        _hang_up(self._listener)

    def go_down(self):
        self._is_down = True
        while self._sockets:
            _hang_up(self._sockets.pop())

    def come_back(self):
        self._is_down = False

    @contextmanager
    def holding(self, marker):
        """Data with these bytes waits until the block ends. Gives an event for its arrival."""
        arrived, released = threading.Event(), threading.Event()
        self._hold = (marker, arrived, released)
        try:
            yield arrived
        finally:
            released.set()

    def _accept(self):
        with suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                if self._is_down:
                    client.close()
                    continue
                server = socket.create_connection(self._server)
                self._sockets += [client, server]
                for source, target in ((client, server), (server, client)):
                    target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    _in_background(self._forward, source, target)

    def _forward(self, source, target):
        with suppress(OSError):
            while data := source.recv(1 << 20):
                self._wait_if_held(data)
                target.sendall(self.alter(data))
        _hang_up(target)

    def _wait_if_held(self, data):
        if self._hold:
            marker, arrived, released = self._hold
            if marker in data:
                arrived.set()
                released.wait()


def _hang_up(end):
    with suppress(OSError):
        end.shutdown(socket.SHUT_RDWR)
    end.close()


def _in_background(call, *arguments):
    threading.Thread(target=call, args=arguments, daemon=True).start()
