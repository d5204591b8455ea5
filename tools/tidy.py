#!/usr/bin/env python3
"""tidy.py BUILD_DIR FILE...: clang-tidy on every core, on these files."""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

TOP = Path(__file__).resolve().parents[1]
Command = dict[str, str]


@dataclass
class Job:
    file: Path
    command: Command | None  # Without one, clang-tidy borrows that of a similar file.
    follows_paths: bool = True


def read_commands(build: Path) -> dict[Path, list[Command]]:
    commands = defaultdict(list)
    for command in json.loads((build / "compile_commands.json").read_text(encoding="utf-8")):
        commands[Path(command["directory"], command["file"]).resolve()].append(command)
    return commands


def jobs_for(file: Path, commands: list[Command]) -> list[Job]:
    """A file has a command for each instruction set. Each gets every check of the syntax tree. The
    path analyser takes most of the time, and runs on one, unless the file itself has conditions."""
    if not commands:
        return [Job(file, None)]
    varies = re.search(rb"^# *if", file.read_bytes(), re.MULTILINE) is not None
    chosen = next((c for c in commands if "-mavx2" in c["command"]), None)
    return [Job(file, c, varies or chosen is None or c is chosen) for c in commands]


def run(job: Job, build: Path) -> bool:
    # A generated file may lie outside the checkout, where no configuration would be found.
    words = ["clang-tidy", "--quiet", f"--config-file={TOP / '.clang-tidy'}", str(job.file)]
    if not job.follows_paths:
        words.append("--checks=-clang-analyzer-*")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "compile_commands.json").write_text(json.dumps([job.command]))
        done = subprocess.run(
            [*words, "-p", folder if job.command else str(build)],
            # Huge pages save the analyser a twelfth of its time.
            env={"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1", **os.environ},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            check=False,
        )
    print(re.sub(r"(?m)^.* generated\.\n", "", done.stdout), end="", flush=True)
    return done.returncode == 0


def main() -> None:
    build = Path(sys.argv[1]).resolve()
    commands = read_commands(build)
    files = dict.fromkeys(Path(name).resolve() for name in sys.argv[2:])
    jobs = [job for file in files for job in jobs_for(file, commands.get(file, []))]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        passed = list(pool.map(lambda job: run(job, build), jobs))
    sys.exit(not all(passed))


if __name__ == "__main__":
    main()
