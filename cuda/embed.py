#!/usr/bin/env python3
"""embed.py OUTPUT.c [FATBIN...]: writes the kernels as the C array acuity_cuda_modules."""

import sys
from pathlib import Path


def definition(name: str, data: bytes) -> str:
    """The driver wants a fatbin aligned, so it is stored as 64-bit words."""
    words = (int.from_bytes(data[i : i + 8], sys.byteorder) for i in range(0, len(data), 8))
    return f"static const uint64_t {name}[] = {{\n" + ",\n".join(map(hex, words)) + "\n};\n"


def main() -> None:
    modules = {Path(path).stem: Path(path).read_bytes() for path in sys.argv[2:]}
    entries = "".join(f'{{ "{name}.", {name} }}, ' for name in modules)
    Path(sys.argv[1]).write_text(
        '#include "cuda/driver.h"\n'
        + "".join(definition(name, data) for name, data in modules.items())
        + f"const AcuityCudaModule acuity_cuda_modules[] = {{ {entries}{{ NULL }} }};\n"
    )


if __name__ == "__main__":
    main()
