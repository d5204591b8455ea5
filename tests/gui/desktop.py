"""GIMP's own window on a virtual screen, and a keyboard for it."""

import os
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
from harness import with_build
from PIL import ImageGrab

# The preview of a dialog that has the focus, and a part that a picture of 400 x 300 fills.
PREVIEW = np.s_[12:505, 12:789]
MIDDLE = np.s_[128:388, 270:530]


def wait_for(condition, what, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"Timed out waiting for {what}"
        time.sleep(0.1)
    return result


class Desktop:
    def __init__(self, folder, file, locale="C.UTF-8", screen=(1366, 768), scale=1):
        self.file = folder / file
        self.log = folder / "gimp.log"
        self.server = subprocess.Popen(
            [
                "Xvfb",
                "-displayfd",
                "1",
                "-nolisten",
                "tcp",
                "-noreset",
                "-screen",
                "0",
                "{}x{}x24".format(*screen),
            ],
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        )
        self.display = ":" + self.server.stdout.readline().strip()
        self.env = {
            **os.environ,
            "DISPLAY": self.display,
            "GDK_BACKEND": "x11",
            "GDK_SCALE": str(scale),
            "GSETTINGS_BACKEND": "memory",
            "NO_AT_BRIDGE": "1",
            "LC_ALL": locale,
            "LANGUAGE": "",
            "ACUITY_PROFILE": str(folder / "profile"),
            "XDG_DATA_HOME": str(folder / "data"),
        }
        with self.log.open("w") as log:
            self.gimp = subprocess.Popen(
                with_build("gimp-3", "-nsf", self.file),
                env=self.env,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def close(self):
        os.killpg(self.gimp.pid, signal.SIGKILL)
        self.server.terminate()
        self.gimp.wait()
        self.server.communicate()

    def xdotool(self, *words):
        command = ["xdotool", *map(str, words)]
        return subprocess.run(
            command, env=self.env, capture_output=True, text=True, check=False
        ).stdout

    def find(self, title):
        return self.xdotool("search", "--onlyvisible", "--name", title).split()

    def focus(self, title):
        """There is no window manager to place a window or give it the keyboard."""
        window = wait_for(lambda: self.find(title), title)[-1]
        self.xdotool(
            "windowmove", window, 0, 0, "windowraise", window, "windowfocus", "--sync", window
        )
        self.settle()
        return window

    def focus_image(self):
        return self.focus(f"{self.file.name}.*GIMP$")

    def wait_until_closed(self, title):
        wait_for(lambda: not self.find(title), f"{title} to close")

    def size(self, window):
        return tuple(map(int, self.xdotool("getwindowgeometry", window).split()[-1].split("x")))

    def keys(self, *names):
        self.xdotool("key", "--delay", 80, *names)

    def click(self, x, y):
        self.xdotool("mousemove", x, y, "click", 1)

    def drag(self, start, end):
        self.xdotool("mousemove", *start, "mousedown", 1, "mousemove", *end, "mouseup", 1)

    def type(self, text):
        self.xdotool("type", "--delay", 25, "--", text.replace("\n", "\r"))

    def choose_file(self, title, path):
        """In GTK's file chooser, which drops keys while its field opens, and whose completion races
        with fast typing. It completes nothing after the mark, which is deleted last."""
        self.focus(title)
        self.keys("ctrl+l")
        self.settle()
        self.keys("ctrl+a")
        self.type(f"?{path}")
        self.keys("Home", "Delete")
        self.settle()
        self.keys("Return")
        self.wait_until_closed(title)

    def screen(self):
        return np.asarray(ImageGrab.grab(xdisplay=self.display).convert("RGB")).astype(int)

    def is_busy(self):
        """Whether the server, GIMP or a plug-in has a main loop that runs or waits for a core."""
        for file in Path("/proc").glob("[0-9]*/stat"):
            with suppress(OSError):
                state, _, _, session = file.read_bytes().rpartition(b")")[2].split()[:4]
                is_ours = int(session) == self.gimp.pid or int(file.parent.name) == self.server.pid
                if is_ours and state in b"RD":
                    return True
        return False

    def settle(self):
        """Until no more than a text cursor changes, and not for want of a core."""
        last = [self.screen()]

        def is_still():
            was_busy = self.is_busy()
            time.sleep(0.4)
            is_idle = not was_busy and not self.is_busy()
            last.append(self.screen())
            return (last.pop(0) != last[0]).any(axis=2).sum() < 100 and is_idle

        wait_for(is_still, "the screen to settle")

    def run_action(self, words):
        self.focus_image()
        self.keys("slash")
        self.focus("Search Actions")
        self.type(words)
        self.settle()
        self.keys("Return")

    def is_modified(self):
        return bool(self.find(rf"^\*.*{self.file.name}"))

    def save(self):
        wait_for(self.is_modified, "a change")
        self.focus_image()
        self.keys("ctrl+s")
        wait_for(lambda: not self.is_modified(), "the file to be saved")
