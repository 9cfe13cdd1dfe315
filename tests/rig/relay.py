"""A loopback TCP relay, through which a test can read or damage a conversation."""

import contextlib
import socket
import threading
from collections.abc import Callable
from dataclasses import dataclass, field

Rewrite = Callable[[bytes], bytes]


def unchanged(message: bytes) -> bytes:
    return message


@dataclass
class Conversation:
    from_client: list[bytes] = field(default_factory=list)
    from_server: list[bytes] = field(default_factory=list)


class Relay:
    """Passes on messages that end with `delimiter`, and records them as they were sent."""

    def __init__(
        self,
        server_port: int,
        delimiter: bytes,
        to_server: Rewrite = unchanged,
        to_client: Rewrite = unchanged,
    ) -> None:
        self.conversations: list[Conversation] = []
        self._delimiter = delimiter
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port: int = self._listener.getsockname()[1]
        arguments = (server_port, to_server, to_client)
        threading.Thread(target=self._accept, args=arguments, daemon=True).start()

    def close(self) -> None:
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self, server_port: int, to_server: Rewrite, to_client: Rewrite) -> None:
        with contextlib.suppress(OSError):
            while True:
                with (
                    self._listener.accept()[0] as client,
                    socket.create_connection(("127.0.0.1", server_port)) as server,
                ):
                    self.conversations.append(record := Conversation())
                    arguments = (server, client, record.from_server, to_client)
                    replies = threading.Thread(target=self._pass, args=arguments, daemon=True)
                    replies.start()
                    self._pass(client, server, record.from_client, to_server)
                    replies.join()

    def _pass(
        self, source: socket.socket, sink: socket.socket, record: list[bytes], rewrite: Rewrite
    ) -> None:
        sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        unfinished = b""
        with contextlib.suppress(OSError):
            while received := source.recv(65536):
                *messages, unfinished = (unfinished + received).split(self._delimiter)
                record += filter(None, messages)
                passed = [rewrite(message) if message else b"" for message in messages]
                sink.sendall(self._delimiter.join([*passed, b""]))
        with contextlib.suppress(OSError):
            sink.shutdown(socket.SHUT_RDWR)
