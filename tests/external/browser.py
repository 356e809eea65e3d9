"""Headless Chromium, driven through the DevTools protocol on a pair of pipes."""

import base64
import json
import os
import select
import subprocess
from pathlib import Path
from typing import Any

FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --hide-scrollbars --remote-debugging-pipe""".split()


class Browser:
    def __init__(self, program: str, profile: Path) -> None:
        command = [program, *FLAGS, f"--user-data-dir={profile}"]
        if os.geteuid() == 0:
            command.append("--no-sandbox")  # it does not start as root otherwise
        # It reads descriptor 3 and writes 4.
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", *command],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
        )
        self.unread = b""
        self.calls = 0
        self.events: list[dict[str, Any]] = []
        self.session: dict[str, str] = {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in "Page", "Runtime", "Log", "Network":
            self.call(f"{domain}.enable")

    def close(self) -> None:
        self.process.communicate(timeout=60)  # it exits when its pipe closes

    def receive(self) -> dict[str, Any]:
        assert self.process.stdout
        while b"\0" not in self.unread:
            ready, _, _ = select.select([self.process.stdout], [], [], 60)
            more = self.process.stdout.read(1 << 20) if ready else b""
            assert more, "Chromium does not answer"
            self.unread += more
        message, self.unread = self.unread.split(b"\0", 1)
        self.events.append(json.loads(message))
        return self.events[-1]

    def call(self, method: str, **params: Any) -> dict[str, Any]:
        assert self.process.stdin
        self.calls += 1
        request = {"id": self.calls, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        while (reply := self.receive()).get("id") != self.calls:
            pass
        assert "result" in reply, reply
        return reply["result"]

    def seen(self, method: str) -> list[dict[str, Any]]:
        return [event["params"] for event in self.events if event.get("method") == method]

    def evaluate(self, script: str) -> Any:
        reply = self.call(
            "Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True
        )
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def open(self, page: Path, width: int, height: int, scheme: str) -> None:
        metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.call("Emulation.setDeviceMetricsOverride", **metrics)
        media = [{"name": "prefers-color-scheme", "value": scheme}]
        self.call("Emulation.setEmulatedMedia", features=media)
        self.events.clear()
        self.call("Page.navigate", url=page.as_uri())
        while not self.seen("Page.loadEventFired"):
            self.receive()
        self.settle()

    def settle(self) -> None:
        """Waits until what has changed is drawn."""
        self.evaluate("new Promise(f => requestAnimationFrame(() => requestAnimationFrame(f)))")

    def place(self, element: str, share: float = 0.5) -> dict[str, float]:
        """That far across the element that a script gives, once it is in view."""
        self.evaluate(f"{element}.scrollIntoView({{block: 'center'}})")
        self.settle()
        box = self.evaluate(f"{element}.getBoundingClientRect().toJSON()")
        return {"x": box["x"] + box["width"] * share, "y": box["y"] + box["height"] / 2}

    def hover(self, place: dict[str, float]) -> None:
        self.call("Input.dispatchMouseEvent", type="mouseMoved", **place)
        self.settle()

    def drag(self, start: dict[str, float], end: dict[str, float]) -> None:
        for kind, place in ("mousePressed", start), ("mouseMoved", end), ("mouseReleased", end):
            self.call("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **place)
        self.settle()

    def click(self, element: str) -> None:
        self.drag(*[self.place(element)] * 2)

    def swipe(self, start: dict[str, float], end: dict[str, float]) -> None:
        for kind, places in ("touchStart", [start]), ("touchMove", [end]), ("touchEnd", []):
            self.call("Input.dispatchTouchEvent", type=kind, touchPoints=places)
        self.settle()

    def tap(self, place: dict[str, float]) -> None:
        self.swipe(place, place)

    def press(self, *keys: str) -> None:
        """By the DOM's names for them."""
        for key in keys:
            code = 40 if key == "ArrowDown" else 0  # a <select> goes by the code
            for kind in "keyDown", "keyUp":
                self.call("Input.dispatchKeyEvent", type=kind, key=key, windowsVirtualKeyCode=code)
        self.settle()

    def screenshot(self, path: Path) -> None:
        path.write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))
