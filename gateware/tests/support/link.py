"""A host for the link protocol, written from docs/link.md and sharing no code with the firmware."""

import os
import select
import struct
import zlib
from collections import deque
from types import SimpleNamespace

from cobs import cobs

HELLO, RESET, SEARCH, POLL, STOP, SET_LANES, STREAM, SET_BAUD, ECHO = range(1, 10)
IDENTITY, DONE, STATUS, REFUSED, UNSUPPORTED, DIGESTS, ECHOED = range(0x81, 0x88)

# Far longer than any reply takes: it only keeps a broken test from hanging.
PATIENCE_SECONDS = 300


def varint(number):
    low = bytes([number & 0x7F])
    return low if number < 0x80 else bytes([low[0] | 0x80]) + varint(number >> 7)


def byte_string(data):
    return varint(len(data)) + data


def job_body(job_id, midstate, block, first, last, preempt=False):
    fields = [byte_string(midstate), byte_string(block), varint(first), varint(last)]
    return varint(job_id) + bytes([preempt]) + b"".join(fields)


def frame(kind, tag, body):
    content = bytes([kind, tag]) + body
    return b"\0" + cobs.encode(content + struct.pack("<I", zlib.crc32(content))) + b"\0"


class Reader:
    def __init__(self, data):
        self._data = deque(data)

    def byte(self):
        return self._data.popleft()

    def varint(self):
        byte = self.byte()
        return byte if byte < 0x80 else byte & 0x7F | self.varint() << 7

    def take(self, count):
        return bytes(self.byte() for _ in range(count))

    def byte_string(self):
        return self.take(self.varint())

    def optional_signed(self):
        if not self.byte():
            return None
        zigzag = self.varint()
        return zigzag >> 1 ^ -(zigzag & 1)

    def record(self, **fields):
        return SimpleNamespace(**{name: read() for name, read in fields.items()})


class Link:
    def __init__(self, descriptor):
        self.descriptor = descriptor
        self._unread = b""
        self._tag = 0
        self._next_result = 0
        # (job, nonce) and (job, nonce, digest), in the order that they came.
        self.results = []
        self.digests = []

    def write(self, data):
        while data:
            data = data[os.write(self.descriptor, data) :]

    def ask(self, kind, body=b""):
        """The reply's kind, and a reader of its body."""
        self._tag = self._tag % 255 + 1
        self.write(frame(kind, self._tag, body))
        while (reply := self.read_frame())[0] == DIGESTS:
            pass
        assert reply[1] == self._tag
        return reply[0], Reader(reply[2])

    def expect(self, reply_kind, kind, body=b""):
        got, reader = self.ask(kind, body)
        assert got == reply_kind
        return reader

    def hello(self):
        r = self.expect(IDENTITY, HELLO)
        return r.record(
            **dict.fromkeys(("protocol", "algorithm", "output", "lanes", "default_lanes"), r.byte),
            **dict.fromkeys(("clocks_per_hash", "hash_clock_hz", "max_baud"), r.varint),
            build_id=lambda: r.take(8),
            hardwired_words=r.varint,
            hardwired_block=r.byte_string,
        )

    def reset(self):
        self.expect(DONE, RESET, varint(77))
        self._next_result, self.results, self.digests = 0, [], []

    def poll(self):
        r = self.expect(STATUS, POLL, varint(self._next_result))
        status = r.record(
            **dict.fromkeys(("session", "retired_job"), r.varint),
            **dict.fromkeys(("free_slots", "running_lanes", "held"), r.byte),
            celsius=r.optional_signed,
            **dict.fromkeys(("micros", "hashes", "overflows", "bad_frames"), r.varint),
            first_result=r.varint,
            results=lambda: [(r.varint(), r.varint()) for _ in range(r.varint())],
        )
        assert status.first_result == self._next_result
        self._next_result += len(status.results)
        self.results += status.results
        return status

    def poll_until(self, condition):
        for _ in range(20_000):
            if condition(status := self.poll()):
                return status
        raise AssertionError(f"the device is stuck at {status}")

    def finish(self, job_id):
        return self.poll_until(lambda status: status.retired_job >= job_id)

    def nonces(self, job_id):
        return sorted(nonce for job, nonce in self.results if job == job_id)

    def read_frame(self):
        while b"\0" not in (unread := self._unread.lstrip(b"\0")):
            assert select.select([self.descriptor], [], [], PATIENCE_SECONDS)[0], "no reply"
            received = os.read(self.descriptor, 4096)
            assert received, "the simulator hung up"
            self._unread += received
        stuffed, _, self._unread = unread.partition(b"\0")
        packet = cobs.decode(stuffed)
        assert packet[-4:] == struct.pack("<I", zlib.crc32(packet[:-4]))
        if packet[0] == DIGESTS:
            r = Reader(packet[2:-4])
            job, first, data = r.varint(), r.varint(), r.byte_string()
            starts = range(0, len(data), 64)
            self.digests += [(job, first + i // 64, data[i : i + 64]) for i in starts]
        return packet[0], packet[1], packet[2:-4]
