#!/usr/bin/env python3
"""fingerprint.py OUTPUT.c SOURCE_DIR: writes a digest of the code on both ends of the channel."""

import hashlib
import sys
from pathlib import Path


def main() -> None:
    output, top = map(Path, sys.argv[1:3])
    digest = hashlib.sha256()
    for folder in ("core", "plugin/shared"):
        for file in sorted((top / folder).rglob("*.[ch]")):
            digest.update(file.read_bytes())
    output.write_text(
        f'#include "plugin/shared/channel.h"\nconst char acuity_build[] = "{digest.hexdigest()}";\n'
    )


if __name__ == "__main__":
    main()
