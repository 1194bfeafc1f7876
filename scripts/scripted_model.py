"""A language model on loopback that makes a fixed list of tool calls, for `scripts/e2e`.

It speaks the streaming form of four APIs: OpenAI's chat completions and responses, Anthropic's
messages, and Gemini's generateContent.
"""

import json
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Json = dict[str, Any]
LAST_WORD = "finished"


@dataclass(frozen=True)
class Call:
    tool: str
    input: Json | str


# A call, or a function that makes one from the request that it answers.
Step = Call | Callable[[str], Call]


def chat_completion(call: Call | None, call_id: str) -> list[Json]:
    delta: Json = {"role": "assistant", "content": LAST_WORD}
    if call:
        function = {"name": call.tool, "arguments": json.dumps(call.input)}
        entry = {"index": 0, "id": call_id, "type": "function", "function": function}
        delta = {"role": "assistant", "tool_calls": [entry]}
    choices: list[Json] = [
        {"index": 0, "delta": delta},
        {"index": 0, "delta": {}, "finish_reason": "tool_calls" if call else "stop"},
    ]
    chunk = {"id": call_id, "object": "chat.completion.chunk", "created": 0, "model": "scripted"}
    return [{**chunk, "choices": [choice]} for choice in choices]


def response(call: Call | None, call_id: str) -> list[Json]:
    item: Json
    if not call:
        text = {"type": "output_text", "text": LAST_WORD}
        item = {"type": "message", "role": "assistant", "content": [text]}
    elif isinstance(call.input, str):
        item = {"type": "custom_tool_call", "name": call.tool, "input": call.input}
    else:
        item = {"type": "function_call", "name": call.tool, "arguments": json.dumps(call.input)}
    return [
        {"type": "response.created", "response": {"id": call_id}},
        {"type": "response.output_item.done", "item": {**item, "call_id": call_id}},
        {"type": "response.completed", "response": {"id": call_id}},
    ]


def message(call: Call | None, call_id: str) -> list[Json]:
    block: Json = {"type": "text", "text": ""}
    delta = {"type": "text_delta", "text": LAST_WORD}
    if call:
        block = {"type": "tool_use", "id": call_id, "name": call.tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call.input)}
    usage = {"input_tokens": 1, "output_tokens": 1}
    head = {"id": call_id, "type": "message", "role": "assistant", "model": "scripted"}
    stop = {"stop_reason": "tool_use" if call else "end_turn"}
    return [
        {"type": "message_start", "message": {**head, "content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": stop, "usage": usage},
        {"type": "message_stop"},
    ]


def generated_content(call: Call | None, _call_id: str) -> list[Json]:
    part: Json = {"text": LAST_WORD}
    if call:
        part = {"functionCall": {"name": call.tool, "args": call.input}}
    content = {"role": "model", "parts": [part]}
    return [{"candidates": [{"content": content, "finishReason": "STOP"}]}]


APIS: dict[str, Callable[[Call | None, str], list[Json]]] = {
    "/chat/completions": chat_completion,
    "/responses": response,
    "/messages": message,
    ":streamGenerateContent": generated_content,
}


@dataclass
class Conversation:
    """What the model is to say, and all that it was sent."""

    calls: Sequence[Step]
    url: str = ""
    requests: list[str] = field(default_factory=list)
    # The requests that offered tools. Turn n + 1 is the first to hold the result of call n.
    turns: list[str] = field(default_factory=list)

    def answer(self, route: str, body: str) -> list[Json] | None:
        self.requests.append(body)
        api = next((api for end, api in APIS.items() if route.endswith(end)), None)
        if not api:
            return None
        call = None
        # Hosts also ask for titles and summaries, without tools.
        if json.loads(body).get("tools"):
            step = next(iter(self.calls[len(self.turns) :]), None)
            call = step(body) if callable(step) else step
            self.turns.append(body)
        return api(call, f"call_{len(self.requests)}")


@contextmanager
def serving(calls: Sequence[Step]) -> Iterator[Conversation]:
    conversation = Conversation(calls)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self.send("application/json", '{"data": [], "models": []}')

        def do_POST(self) -> None:
            body = self.rfile.read(int(self.headers["Content-Length"])).decode()
            events = conversation.answer(self.path.partition("?")[0], body)
            if events is None:
                self.send_error(404)
                return
            stream = "".join(
                (f"event: {event['type']}\n" if "type" in event else "")
                + f"data: {json.dumps(event)}\n\n"
                for event in events
            )
            self.send("text/event-stream", stream + "data: [DONE]\n\n" * ("choices" in events[0]))

        def send(self, content_type: str, text: str) -> None:
            self.send_response(200)
            self.send_header("Content-Type", content_type)
            self.end_headers()
            self.wfile.write(text.encode())

        def log_message(self, format: str, *args: object) -> None:
            """Keeps requests out of the test's output."""

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        conversation.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield conversation
        finally:
            server.shutdown()
