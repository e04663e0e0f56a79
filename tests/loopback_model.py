"""An OpenAI-compatible chat server on the loopback interface, with a log of requests and room for faults."""

import base64
import contextlib
import io
import json
import threading
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, NamedTuple

from PIL import Image


class Request(NamedTuple):
    # Counts from 0, in order of arrival.
    number: int
    path: str
    headers: Message
    body: dict[str, Any]

    @property
    def text(self):
        return "\n\n".join(part["text"] for part in self._parts("text"))

    @property
    def image_url(self):
        return self._parts("image_url")[0]["image_url"]["url"]

    @property
    def image(self):
        return base64.b64decode(self.image_url.partition(",")[2])

    @property
    def picture(self):
        return Image.open(io.BytesIO(self.image))

    def _parts(self, kind):
        contents = (message["content"] for message in self.body["messages"])
        lists = ([{"type": "text", "text": each}] if isinstance(each, str) else each for each in contents)
        return [part for parts in lists for part in parts if part["type"] == kind]


class Response(NamedTuple):
    status: int
    # JSON, unless it is bytes.
    body: Any
    headers: tuple[tuple[str, str], ...] = ()


def completion(content, finish_reason="stop", **message):
    choice = {"index": 0, "message": {"role": "assistant", "content": content, **message}}
    return Response(
        200,
        {
            "object": "chat.completion",
            "choices": [choice | {"finish_reason": finish_reason}],
            "usage": {"prompt_tokens": 100, "completion_tokens": 7},
        },
    )


def refusal(status, message="refused", retry_after=None):
    headers = () if retry_after is None else (("Retry-After", str(retry_after)),)
    return Response(status, {"error": {"message": message}}, headers)


def _any_answer(request):
    return "A" if "\nA. " in request.text else "按钮" if "Chinese" in request.text else "(500, 300)"


class LoopbackModel:
    """A context manager. `answer` maps a Request to a reply's text, to a Response, or to None to hang up."""

    def __init__(self, answer=_any_answer):
        self.answer = answer
        self.requests = []
        # The checkpoint's path by served name, as vLLM lists them. Empty for a server without that route.
        self.roots = {}
        # The `model` of each response.
        self.name = None
        self.listings = []
        self.most_at_once = 0
        # Set on exit. An `answer` that waits for it never answers.
        self.closing = threading.Event()
        self._at_once = 0
        self._lock = threading.Lock()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def respond(self, path, headers, body):
        with self._lock:
            request = Request(len(self.requests), path, headers, body)
            self.requests.append(request)
            self._at_once += 1
            self.most_at_once = max(self.most_at_once, self._at_once)
        try:
            if path.partition("?")[0] != "/v1/chat/completions":
                return refusal(404, f"no route {path}")
            answer = self.answer(request)
            if isinstance(answer, str):
                answer = completion(answer)
                answer.body["model"] = self.name
            return answer
        finally:
            with self._lock:
                self._at_once -= 1


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        model = self.server.model
        model.listings.append(self.headers)
        listed = [{"id": name, "root": root} for name, root in model.roots.items()]
        self._send(Response(200, {"data": listed}) if listed and self.path == "/v1/models" else refusal(404))

    def do_POST(self):
        length = int(self.headers["Content-Length"])
        # A client that is cancelled or killed leaves at any point.
        with contextlib.suppress(ConnectionError):
            data = self.rfile.read(length)
            if len(data) == length and (
                response := self.server.model.respond(self.path, self.headers, json.loads(data))
            ):
                self._send(response)

    def _send(self, response):
        data = response.body if isinstance(response.body, bytes) else json.dumps(response.body).encode()
        self.send_response(response.status)
        for name, value in (("Content-Type", "application/json"), ("Content-Length", len(data)), *response.headers):
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *arguments):
        pass
