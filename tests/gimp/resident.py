"""A GIMP that runs one script after another, since a start takes longer than most tests."""

import os
import re
import signal
import subprocess
import tempfile
import time
from contextlib import suppress
from select import select

END = re.compile(rb"\nserved (\d+)\n")


def surroundings():
    return os.getcwd(), {**os.environ, "PYTEST_CURRENT_TEST": ""}


class Resident:
    """`command` runs serve.scm. It is started at the first script, and again after a failure."""

    def __init__(self, command, seconds):
        self.command, self.seconds = command, seconds
        self.surroundings = surroundings()
        self.process = None

    def is_as_new(self):
        """Whether a GIMP started now would have the same folder and environment."""
        return self.surroundings == surroundings()

    def run(self, form):
        """`form` is a line of Scheme that gives the code. The result is like a whole run's."""
        if not self.process:
            self.start()
        try:
            with suppress(BrokenPipeError):  # Its status and its last words say more.
                self.process.stdin.write(form.encode() + b"\n")
            status, said = self.listen()
        except BaseException:
            self.kill()
            raise
        texts = (text.decode(errors="replace") for text in (said, self.errors.read()))
        done = subprocess.CompletedProcess(self.command, status, *texts)
        if status != 0:
            self.kill()
        return done

    def start(self):
        with tempfile.NamedTemporaryFile() as errors:
            # Opened again, so that reading does not move GIMP's place in it.
            self.errors = open(errors.name, "rb")  # noqa: SIM115
            self.process = subprocess.Popen(
                self.command,
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
                process_group=0,
            )

    def listen(self):
        said, deadline = b"", time.monotonic() + self.seconds
        while not (end := END.search(said)):
            if not select([self.process.stdout], [], [], max(deadline - time.monotonic(), 0))[0]:
                raise subprocess.TimeoutExpired(self.command, self.seconds, said)
            if not (more := self.process.stdout.read(1 << 16)):
                return self.process.wait() or 1, said
            said += more
        return int(end[1]), said[: end.start()]

    def close(self):
        """Lets GIMP quit. Returns its status and what it printed on the way."""
        if not self.process:
            return 0, ""
        try:
            said = self.process.communicate(timeout=self.seconds)[0] + self.errors.read()
            return self.process.returncode, said.decode(errors="replace")
        finally:
            self.kill()

    def kill(self):
        with self.errors, self.process, suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process = None
