"""A mock of an OpenAI-compatible server, on loopback. `providers.py` has each provider's ways."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Lock, Thread
from typing import Any, Self


@dataclass
class Response:
    """With the status 0, the server hangs up."""

    status: int = 200
    body: Any = ""
    headers: dict[str, str] = field(default_factory=dict)
    drips: bool = False


def completion(
    content: Any, *, finish: str = "stop", logprobs: Any = None, **more: Any
) -> Response:
    text = content if isinstance(content, str | None) else json.dumps(content)
    message = {"role": "assistant", "content": text, "refusal": more.pop("refusal", None)}
    choice = {"message": message, "finish_reason": finish, "logprobs": logprobs}
    usage = {"prompt_tokens": 100, "completion_tokens": 5}
    return Response(body={"choices": [choice], "usage": usage, **more})


def error(status: int, message: str = "No.", **headers: str) -> Response:
    return Response(status, {"error": {"message": message}}, headers)


def task_of(request: dict[str, Any]) -> dict[str, Any]:
    content = request["messages"][-1]["content"]
    return dict(json.loads(content if isinstance(content, str) else content[0]["text"]))


class ChatServer:
    """It gives the responses in `script` first, then those of `answer`, once `gate` is set."""

    def __init__(self) -> None:
        self.requests: list[dict[str, Any]] = []
        self.headers: list[dict[str, str]] = []
        self.script: list[Response] = []
        self.answer: Callable[[dict[str, Any]], Response] = lambda _: completion({"label": "yes"})
        self.gate, self.closed, self._lock = Event(), Event(), Lock()
        self.gate.set()
        self.at_once = self.most_at_once = 0
        outer = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                with suppress(OSError):  # the client may have gone
                    outer._serve(self)

            def log_message(self, *_: Any) -> None:
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.port = self._server.server_port
        self.url = f"http://127.0.0.1:{self.port}/v1"

    def __enter__(self) -> Self:
        Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.closed.set()
        self.gate.set()
        self._server.shutdown()
        self._server.server_close()

    @property
    def texts(self) -> list[str]:
        return [task_of(request).get("text", "") for request in self.requests]

    def _serve(self, handler: BaseHTTPRequestHandler) -> None:
        request = json.loads(handler.rfile.read(int(handler.headers["Content-Length"])))
        with self._lock:
            self.requests.append(request)
            self.headers.append(dict(handler.headers))
            self.at_once += 1
            self.most_at_once = max(self.most_at_once, self.at_once)
            scripted = self.script.pop(0) if self.script else None
        self.gate.wait()
        response = scripted or self.answer(request)
        with self._lock:
            self.at_once -= 1
        if not response.status:
            return
        body = response.body if isinstance(response.body, str) else json.dumps(response.body)
        handler.send_response(response.status)
        for name, value in response.headers.items():
            handler.send_header(name, value)
        handler.end_headers()
        while response.drips and not self.closed.wait(0.05):
            handler.wfile.write(b" ")
        handler.wfile.write(body.encode())
