"""Chromium, driven through its DevTools protocol."""

import json
import os
import queue
import subprocess
import threading
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

from .machines import PATIENCE_SECONDS, require

Json = dict[str, Any]

FLAGS = [
    "--remote-debugging-pipe",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    # WebGL with no GPU.
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
]


@dataclass
class Tab:
    browser: "Chromium"
    target: str
    session: str
    # What the page has logged, and what it has warned of.
    stdout: str = ""
    stderr: str = ""
    # What the browser itself has said, such as GL's errors and uncaught exceptions.
    complaints: list[str] = field(default_factory=list)

    def call(self, method: str, **parameters: object) -> Json:
        return self.browser.call(method, self.session, **parameters)

    def evaluate(self, expression: str) -> Any:
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        require("exceptionDetails" not in answer, f"`{expression}` failed: {answer.get('exceptionDetails')}")
        return answer["result"].get("value")

    def close(self) -> None:
        self.browser.call("Target.closeTarget", targetId=self.target)

    def take_event(self, method: str, event: Json) -> None:
        if method == "Runtime.consoleAPICalled":
            words = [str(word.get("value", word.get("description"))) for word in event["args"]]
            line = " ".join(word for word in words if word != "%s") + "\n"
            if event["type"] == "log":
                self.stdout += line
            elif line.startswith("WebGL error"):
                self.complaints.append(line)
            else:
                self.stderr += line
        elif method == "Runtime.exceptionThrown":
            details = event["exceptionDetails"]
            self.complaints.append(details.get("exception", {}).get("description", details["text"]))
        elif method == "Log.entryAdded":
            # Reading a picture back stalls the GPU, and Chromium remarks on that. So it does on sound before a click.
            text = event["entry"]["text"]
            if not any(remark in text for remark in ("GPU stall", "AudioContext was not allowed")):
                self.complaints.append(text)


class Chromium:
    """It has a window if `environment` names a display."""

    def __init__(self, profile: Path, environment: dict[str, str], *flags: str) -> None:
        command = ["chromium", *FLAGS, f"--user-data-dir={profile}", *flags]
        if "DISPLAY" not in environment:
            command.append("--headless")
        if os.geteuid() == 0:
            command.append("--no-sandbox")
        # It takes the protocol on descriptors 3 and 4.
        shell = ["sh", "-c", 'exec "$@" 3<&0 4>&1 >/dev/null 2>&1', "sh", *command, "about:blank"]
        self.child = subprocess.Popen(shell, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        self.tabs: dict[str, Tab] = {}
        self.answers: queue.Queue[Json] = queue.Queue()
        self.numbers = count(1)
        threading.Thread(target=self.read_messages, daemon=True).start()

    def read_messages(self) -> None:
        assert self.child.stdout
        unfinished = b""
        while piece := self.child.stdout.read(1 << 20):
            *messages, unfinished = (unfinished + piece).split(b"\0")
            for message in map(json.loads, messages):
                if "id" in message:
                    self.answers.put(message)
                elif tab := self.tabs.get(message.get("sessionId")):
                    tab.take_event(message["method"], message["params"])
        self.answers.put({"error": "Chromium has ended"})

    def call(self, method: str, session: str | None = None, **parameters: object) -> Json:
        assert self.child.stdin
        message = {"id": next(self.numbers), "method": method, "params": parameters}
        if session:
            message["sessionId"] = session
        self.child.stdin.write(json.dumps(message).encode() + b"\0")
        answer = self.answers.get(timeout=PATIENCE_SECONDS)
        require("error" not in answer, f"{method} failed: {answer.get('error')}")
        return dict(answer["result"])

    def new_tab(self) -> Tab:
        target = self.call("Target.createTarget", url="about:blank")["targetId"]
        session = self.call("Target.attachToTarget", targetId=target, flatten=True)["sessionId"]
        tab = self.tabs[session] = Tab(self, target, session)
        for domain in ("Runtime", "Log", "Page"):
            tab.call(f"{domain}.enable")
        return tab

    def close(self) -> None:
        self.child.terminate()
        self.child.wait()
