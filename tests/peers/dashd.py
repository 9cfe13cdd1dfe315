"""Just enough of a Dash node's RPC for a pool to make jobs. It judges nothing."""

import hashlib
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

HEIGHT = 2_000_000


def _block_template() -> dict[str, Any]:
    # Five transactions give a merkle branch of three steps, one of them over an odd level.
    transactions = [bytes([number]) * 60 for number in range(5)]
    # DIP4: version, height, and the roots of the masternode and quorum lists.
    payload = (2).to_bytes(2, "little") + HEIGHT.to_bytes(4, "little") + bytes(range(64))
    return {
        "version": 0x2000_0000,
        "previousblockhash": (bytes(8) + bytes(range(1, 25))).hex(),
        "height": HEIGHT,
        "curtime": int(time.time()),
        "bits": "19123456",
        "target": f"{0x123456 << 8 * (0x19 - 3):064x}",
        "coinbaseaux": {},
        "coinbasevalue": 200_000_000,
        "coinbase_payload": payload.hex(),
        "masternode": [{"script": "6a", "amount": 150_000_000}],
        "transactions": [{"data": data.hex(), "txid": _txid(data)} for data in transactions],
    }


def _txid(transaction: bytes) -> str:
    return hashlib.sha256(hashlib.sha256(transaction).digest()).digest()[::-1].hex()


def _answer(call: dict[str, Any]) -> dict[str, Any]:
    results = {
        "getblockchaininfo": {"chain": "main", "blocks": HEIGHT - 1, "difficulty": 2.4e8},
        "getblocktemplate": _block_template(),
        "getmininginfo": {"blocks": HEIGHT - 1},
        "getnetworkinfo": {"protocolversion": 70230, "connections": 0},
        "getpeerinfo": [],
        "validateaddress": {"isvalid": True, "address": next(iter(call["params"]), None)},
    }
    if call["method"] in results:
        return {"id": call["id"], "result": results[call["method"]], "error": None}
    # Also the answer to a bare `submitblock`, by which the pool learns that the method exists.
    return {"id": call["id"], "result": None, "error": {"code": -1, "message": "bad call"}}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        calls = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        reply = list(map(_answer, calls)) if isinstance(calls, list) else _answer(calls)
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *_: object) -> None:
        pass


class StubDashd:
    def __init__(self) -> None:
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self.port = self._server.server_port
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    def close(self) -> None:
        self._server.shutdown()
        self._server.server_close()
