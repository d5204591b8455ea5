#!/usr/bin/env python3
"""embed.py OUTPUT.c NAME [FILE...]: writes the files as NAME, an array of AcuityEmbedded."""

import sys
from pathlib import Path


def definition(name: str, data: bytes) -> str:
    """As 64-bit words, since the driver wants a fatbin aligned."""
    words = (int.from_bytes(data[i : i + 8], sys.byteorder) for i in range(0, len(data), 8))
    return f"static const uint64_t {name}[] = {{\n" + ",\n".join(map(hex, words)) + "\n};\n"


def main() -> None:
    output, array, *files = sys.argv[1:]
    paths = list(enumerate(map(Path, files)))
    entries = "".join(f'{{ "{path.stem}", file_{i} }}, ' for i, path in paths)
    Path(output).write_text(
        '#include "core/embedded.h"\n'
        + "".join(definition(f"file_{i}", path.read_bytes()) for i, path in paths)
        + f"const AcuityEmbedded {array}[] = {{ {entries}{{ NULL }} }};\n"
    )


if __name__ == "__main__":
    main()
