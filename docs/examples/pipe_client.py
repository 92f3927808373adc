"""Drives `ninegrid pipe` from Python, with the standard library alone.

Usage: python3 pipe_client.py PATH_TO_NINEGRID SCENARIO
"""

from __future__ import annotations

import json
import subprocess
import sys
from typing import Any, Dict

Message = Dict[str, Any]


class Refused(Exception):
    """The engine refused a query."""


class Ninegrid:
    def __init__(self, binary: str, scenario: str) -> None:
        self._process = subprocess.Popen(
            [binary, "pipe", scenario, "--frames"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        assert self._process.stdin and self._process.stdout
        self._input, self._output = self._process.stdin, self._process.stdout
        self._lines_sent = 0
        self._unread: list[Message] = []

    def send(self, do: str, **keys: Any) -> None:
        """Sends a command. If it is refused, that comes back among the next tick's events."""
        self._input.write(json.dumps({"do": do, **keys}).encode() + b"\n")
        self._lines_sent += 1

    def tick(self) -> list[Message]:
        """Runs one tick, and returns its events."""
        self.send("tick")
        while (message := self._receive())["event"] != "tick":
            self._unread.append(message)
        events, self._unread = self._unread, []
        return events

    def ask(self, do: str, **keys: Any) -> Message:
        """Sends a query, and returns its answer."""
        self.send(do, **keys)
        while (message := self._receive()).get("line") != self._lines_sent:
            self._unread.append(message)
        if message["event"] == "refused":
            raise Refused(message["reason"])
        return message

    def close(self) -> int:
        self._process.communicate()
        return self._process.returncode

    def _receive(self) -> Message:
        self._input.flush()
        line = self._output.readline()
        if not line:
            raise EOFError("ninegrid has stopped; see its standard error")
        message: Message = json.loads(line)
        if message["event"] == "frames":
            # The bytes follow the line, and then an end of line of their own.
            message["frames"] = [self._output.read(size) for size in message["sizes"]]
            self._output.readline()
        return message


def main(binary: str, scenario: str) -> int:
    world = Ninegrid(binary, scenario)
    world.send("add_map", name="cellar", size=[60, 20], view="radius")
    world.send("spawn_monster", name="rat", map="cellar", at=[30, 10], radius=5)
    world.send("spawn_player", name="ada", map="cellar", at=[10, 10], speed=20)
    world.send("set_data", name="rat", slot=0, bytes="a grey rat")
    # In a server, each player's socket.
    sockets: dict[str, list[bytes]] = {"ada": []}
    for x in range(11, 41):
        world.send("advance_many", names=["ada"], to=[x, 10])
        for event in world.tick():
            if event["event"] == "frames":
                for name, frame in zip(event["to"], event["frames"]):
                    sockets.setdefault(name, []).append(frame)
            elif event.get("observer") == "rat":
                print(f"tick {event['tick']}: rat {event['event']} {event['subject']}")
    print("ada was sent", len(sockets["ada"]), "frames")
    print("ada sees", [entity["name"] for entity in world.ask("view_of", name="ada")["entities"]])
    return world.close()


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    sys.exit(main(sys.argv[1], sys.argv[2]))
