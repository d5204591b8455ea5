"""Made-up pictures of what photos lack: sharp shapes, flat fields, text, lines and stars."""

import math
import random
import string

import torch
from PIL import Image, ImageDraw, ImageFilter, ImageFont

SIDE = 384


def spread(low: float, high: float) -> float:
    return math.exp(random.uniform(math.log(low), math.log(high)))


def palette() -> list[tuple[int, ...]]:
    tone, contrast, saturation = random.uniform(30, 220), spread(15, 110), spread(4, 60)
    greys = (random.gauss(tone, contrast) for _ in range(64))
    return [tuple(int(random.gauss(grey, saturation)) for _ in "rgb") for grey in greys]


def leaves() -> Image.Image:
    """Dead leaves: opaque shapes of every size, which hide each other."""
    side, colours, least = 2 * SIDE, palette(), spread(3, 30)
    image = Image.new("RGB", (side, side), colours[0])
    draw = ImageDraw.Draw(image)
    is_round, stretch = random.random() < 0.5, spread(1, 10)
    for _ in range(int(side * side / least**2 / 8)):
        x, y = random.uniform(0, side), random.uniform(0, side)
        radius = min(least / math.sqrt(1 - random.random()), side / 4)
        turn = random.uniform(0, math.tau)
        if is_round:
            draw.ellipse((x - radius, y - radius, x + radius, y + radius), random.choice(colours))
        else:
            dx, dy = radius * math.cos(turn), radius * math.sin(turn)
            width = max(1, int(2 * radius / stretch))
            draw.line((x - dx, y - dy, x + dx, y + dy), random.choice(colours), width)
    image = image.filter(ImageFilter.GaussianBlur(random.uniform(0, 1.5)))
    return image.resize((SIDE, SIDE), Image.Resampling.BICUBIC)


def patches() -> Image.Image:
    """Large flat fields, as on a colour chart, a wall of tiles or a map."""
    colours, width, height = palette(), spread(16, 130), spread(16, 130)
    small = Image.new("RGB", (int(2 * SIDE / width), int(2 * SIDE / height)))
    small.putdata(random.choices(colours, k=small.width * small.height))
    image = small.resize((2 * SIDE, 2 * SIDE), Image.Resampling.NEAREST)
    image = image.rotate(random.choice([0, random.uniform(0, 90)]), Image.Resampling.BILINEAR)
    return image.crop((SIDE // 2, SIDE // 2, 3 * SIDE // 2, 3 * SIDE // 2))


def page() -> Image.Image:
    """Boxes, rules, hatching and lines of text; one in three has no antialiasing."""
    scale = random.choice([1, 2, 2])
    side, colours = scale * SIDE, [*palette()[:5], (0, 0, 0), (255, 255, 255), (245, 242, 235)]
    image = Image.new("RGB", (side, side), random.choice(colours[-3:] + colours[-2:]))
    draw = ImageDraw.Draw(image)
    draw.fontmode = random.choice("1LL")
    for _ in range(random.randrange(12)):
        x, y, width, height = (random.uniform(-0.1, 0.8) * side for _ in range(4))
        box, ink = (x, y, x + abs(width), y + abs(height)), random.choice(colours)
        shape = random.choice([draw.rectangle, draw.ellipse])
        shape(box, random.choice([None, random.choice(colours)]), ink, random.randint(1, 4))
        gap = spread(2.5, 16) * scale
        for i in range(random.choice([1, 1, 20])):
            draw.line((x + i * gap, y, x + width + i * gap, y + height), ink, scale)
    size, ink = spread(8, 70) * scale, random.choice(colours[-4:-1])
    font = ImageFont.load_default(size)
    for row in range(int(side / size / 1.2) if random.random() < 0.8 else 0):
        text = "".join(random.choices(string.printable[:75] + " " * 12, k=int(2.2 * side / size)))
        draw.text((0, row * size * 1.2), text, ink, font, stroke_width=random.choice([0, 0, 1]))
    return image.resize((SIDE, SIDE), Image.Resampling.BICUBIC)


def stars() -> Image.Image:
    """Mostly faint, on a sky that may have a slope and a glow."""
    count, width = int(spread(30, 4000)), spread(0.35, 2)
    places = torch.rand(2, count, 1) * SIDE
    down, across = torch.exp(-0.5 * ((torch.arange(SIDE) - places) / width) ** 2)
    peaks = spread(2, 25) / torch.rand(count).clamp(min=2e-3) ** random.uniform(0.4, 1)
    tints = 1 + torch.randn(3, count) * random.uniform(0, 0.2)
    light = ((down * (peaks * tints)[..., None]).mT @ across).permute(1, 2, 0)
    glow = torch.rand(1, 3, *[random.choice([1, 2, 6])] * 2) * spread(1, 30) + spread(1, 50)
    light += torch.nn.functional.interpolate(glow, SIDE, mode="bicubic")[0].permute(1, 2, 0)
    return Image.fromarray(light.round().clamp(0, 255).byte().contiguous().numpy())
