"""Fills babl's cache, in XDG_CACHE_HOME, with the conversions that GIMP asks for most.

babl finds each conversion by timing its candidates, which is half of GIMP's start. It saves them
when its last user leaves, which GIMP never does.
"""

import ctypes
import itertools

# Between any two of the first; and between those of the second and the first three.
COMMON = ["RGBA float", "R'G'B'A float", "RaGaBaA float", "R'G'B'A u8", "R'G'B' u8", "RGB float"]
COMMON += ["Y float", "Y u16", "Y u8", "Y' u8", "cairo-ARGB32", "cairo-RGB24"]
COLORS = ["RGB double", "RGBA double", "R'G'B' double", "R'G'B'A double"]


def main():
    babl = ctypes.CDLL("libbabl-0.1.so.0")
    babl.babl_format.restype = ctypes.c_void_p
    babl.babl_fish.argtypes = [ctypes.c_void_p] * 2
    babl.babl_init()
    for names in (COMMON, COMMON[:3] + COLORS):
        for pair in itertools.permutations(names, 2):
            babl.babl_fish(*(babl.babl_format(name.encode()) for name in pair))
    babl.babl_exit()


if __name__ == "__main__":
    main()
