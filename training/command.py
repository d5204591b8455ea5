"""What the training commands share."""

import argparse
import random
from pathlib import Path

import torch

from training.pictures import Pictures


def parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("photos", type=Path, help="a folder of clean PNG and JPEG photos")
    parser.add_argument("results", type=Path, help="the folder for the weights")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--start", type=Path, help="a folder of weights to go on from")
    parser.add_argument("--pace", type=float, default=1, help="scales the learning rate")
    parser.add_argument("--device", choices=["cuda", "cpu"], default="cuda")
    return parser


def photos(options: argparse.Namespace) -> list[Path]:
    paths = sorted(p for p in options.photos.rglob("*") if p.suffix.lower() in (".png", ".jpg"))
    print(f"{len(paths)} photos", flush=True)
    return paths


def set_up(options: argparse.Namespace) -> None:
    random.seed(options.seed)
    torch.manual_seed(options.seed)
    torch.backends.cudnn.benchmark = True
    torch.set_float32_matmul_precision("high")
    torch.set_flush_denormal(True)
    options.results.mkdir(parents=True, exist_ok=True)


def begin(options: argparse.Namespace) -> Pictures:
    pictures = Pictures(photos(options), options.seed, options.device)
    set_up(options)
    return pictures
