"""Hugin's automatic chain and OpenCV's stitcher, and a measure of any stitcher's fit.

Each gives a `Stitched`, whose `carry(i, j, points)` takes pixels of frame i to frame j. The first
pixel's centre is (0, 0).
"""

import itertools
import re
import resource
import shutil
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

FEWEST_MATCHES = 30


@dataclass
class Stitched:
    placed: set
    carry: Callable
    picture: np.ndarray | None


class Clock:
    """Seconds on the wall and on the processor, with those of child processes."""

    def __enter__(self):
        self.start = self.now()
        return self

    def __exit__(self, *_):
        self.wall, self.cpu = (self.now() - self.start).tolist()

    @staticmethod
    def now():
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        cpu = time.process_time() + children.ru_utime + children.ru_stime
        return np.array([time.perf_counter(), cpu])


def has_hugin():
    return bool(shutil.which("cpfind") and shutil.which("enblend"))


def hugin(files, folder):
    """The steps of its assistant, and one that frees the focal length and the distortion, without
    which it is far off where files have no Exif. None where it fails."""

    def run(*words, text=None):
        return subprocess.run(
            words, cwd=folder, input=text, capture_output=True, text=True, check=True
        ).stdout

    def carry(first, second, points):
        text = "".join(f"{x} {y}\n" for x, y in points)
        text = run("pano_trafo", "whole.pto", str(first), text=text)
        return np.loadtxt(run("pano_trafo", "-r", "whole.pto", str(second), text=text).splitlines())

    project = "-o", "p.pto", "p.pto"
    try:
        run("pto_gen", "-o", "p.pto", *files)
        run("cpfind", "--multirow", *project)
        run("cpclean", *project)
        run("linefind", *project)
        run("autooptimiser", "-a", *project)
        run("pto_var", "--opt", "y,p,r,v,b", *project)
        run("autooptimiser", "-n", "-m", "-l", "-s", *project)
        run("pano_modify", "--projection=2", "--fov=360x180", "-o", "whole.pto", "p.pto")
        run("pano_modify", "--canvas=AUTO", "--crop=AUTOOUTSIDE", *project)
        run("nona", "-m", "TIFF_m", "-z", "NONE", "-o", "part", "p.pto")
        text = (folder / "p.pto").read_text()
        wraps = ["-w"] if re.search(r"(?m)^p .* v360 ", text) else []
        run("enblend", *wraps, "--compression=none", "-o", "hugin.tif", *folder.glob("part*.tif"))
    except subprocess.CalledProcessError:
        return None
    pairs = re.findall(r"(?m)^c n(\d+) N(\d+)", text)
    placed = {int(i) for pair in pairs if pair[0] != pair[1] for i in pair}
    return Stitched(placed, carry, cv2.imread(str(folder / "hugin.tif")))


def opencv(frames, mode=cv2.Stitcher_PANORAMA):
    stitcher = cv2.Stitcher_create(mode)
    try:
        status, picture = stitcher.stitch(frames)
    except cv2.error:
        return None
    if status != cv2.Stitcher_OK:
        return None
    shrink = np.diag([stitcher.workScale(), stitcher.workScale(), 1])
    rays = {
        int(i): camera.R @ np.linalg.inv(camera.K()) @ shrink
        for i, camera in zip(np.ravel(stitcher.component()), stitcher.cameras(), strict=True)
    }

    def carry(first, second, points):
        return cv2.perspectiveTransform(points[None], np.linalg.inv(rays[second]) @ rays[first])[0]

    return Stitched(set(rays), carry, picture)


def control_points(frames):
    """{(i, j): (points, points)} by OpenCV's SIFT, which no stitcher here has seen. A homography
    takes out only those that are off by over 1% of the diagonal."""
    found = [cv2.SIFT_create(2000).detectAndCompute(frame, None) for frame in frames]
    pairs = {}
    for i, j in itertools.combinations(range(len(frames)), 2):
        nearest = cv2.BFMatcher().knnMatch(found[i][1], found[j][1], k=2)
        good = [best for best, other in nearest if best.distance < 0.7 * other.distance]
        if len(good) < FEWEST_MATCHES:
            continue
        ours = np.array([found[i][0][match.queryIdx].pt for match in good])
        theirs = np.array([found[j][0][match.trainIdx].pt for match in good])
        limit = 0.01 * np.hypot(*frames[j].shape[:2])
        kept = cv2.findHomography(ours, theirs, cv2.RANSAC, limit)[1].ravel() > 0
        kept &= np.linalg.norm(ours - theirs, axis=1) > 2  # A date stamp.
        if kept.sum() >= max(FEWEST_MATCHES, len(good) / 2):
            pairs[i, j] = ours[kept], theirs[kept]
    return pairs


def residuals(stitched, pairs):
    """The median of the control points' distances, and the median of the worst overlap."""
    distances = [
        np.linalg.norm(stitched.carry(i, j, ours) - theirs, axis=1)
        for (i, j), (ours, theirs) in pairs.items()
        if {i, j} <= stitched.placed
    ]
    return np.median(np.concatenate(distances)), max(map(np.median, distances))
