"""Drawings of a street and its vehicles, as a camera on a pole sees them."""

import random
from dataclasses import dataclass

from PIL import Image, ImageChops, ImageDraw, ImageFilter, ImageFont

Colour = tuple[int, int, int]
Box = tuple[float, float, float, float]

HORIZON = -0.6  # in frame heights: the camera looks down
SPRITE_SIZE = (1000, 1060)
PLATE_FONT = "DejaVuSansCondensed-Bold.ttf"
CLOCK_FONT = "DejaVuSansMono-Bold.ttf"
BLACK, GLASS, CHROME = (20, 21, 24), (38, 52, 64), (190, 195, 200)


@dataclass(frozen=True)
class Sprite:
    image: Image.Image
    plate_box: Box  # x, y, width, height


def ground_point(size: tuple[int, int], across: float, nearness: float) -> tuple[float, float]:
    """Where a spot of road is in the frame. Nearness is 1 at the frame's lower edge."""
    return size[0] * (0.5 + across * nearness), size[1] * (HORIZON + (1 - HORIZON) * nearness)


def tint(colour: Colour, gain: float, lift: int = 0) -> Colour:
    red, green, blue = (min(int(part * gain) + lift, 255) for part in colour)
    return red, green, blue


def roughen(image: Image.Image, rng: random.Random, grain: int, depth: int) -> Image.Image:
    size = (image.width // grain, image.height // grain)
    noise = Image.frombytes("L", size, rng.randbytes(size[0] * size[1]))
    noise = noise.point(lambda value: value * depth // 255)
    noise = noise.resize(image.size, Image.Resampling.BICUBIC)
    return ImageChops.add(image, noise.convert("RGB"), offset=-depth // 2)


def draw_shrub(draw: ImageDraw.ImageDraw, rng: random.Random, x: float, y: float, r: float) -> None:
    draw.ellipse((x - r * 0.9, y - r * 0.4, x + r * 1.4, y + r * 0.5), (52, 80, 46))
    for leaf in range(260):
        dx, dy, size = rng.gauss(0, r * 0.36), rng.gauss(-r * 0.5, r * 0.28), r * 0.13
        colour = tint((50, 92, 46), 0.55 + leaf / 400 - dy / r * 0.35 + rng.uniform(-0.1, 0.1))
        draw.ellipse((x + dx - size, y + dy - size, x + dx + size, y + dy + size), colour)


def street(size: tuple[int, int], rng: random.Random) -> Image.Image:
    large = (size[0] * 2, size[1] * 2)  # drawn large, for smooth edges
    image = Image.new("RGB", large, (92, 128, 70))
    draw = ImageDraw.Draw(image)

    def strip(left: float, right: float, colour: Colour, far: float = 3, near: float = 0.9) -> None:
        spots = [(left, far), (right, far), (right, near), (left, near)]
        draw.polygon([ground_point(large, across, 1 / away) for across, away in spots], colour)

    strip(-0.74, 0.74, (128, 126, 120))
    for slab in range(30):
        away = 0.9 + slab * 0.07
        for left in (-0.735, -0.635, 0.54, 0.64):
            strip(
                left,
                left + 0.096,
                tint((172, 168, 160), rng.uniform(0.95, 1.05)),
                away + 0.067,
                away,
            )
    strip(-0.535, 0.535, (198, 196, 190))
    strip(-0.515, 0.515, (62, 62, 64))
    strip(-0.505, 0.505, (92, 94, 99))
    for side in (-0.47, 0.46):
        strip(side, side + 0.01, (214, 186, 84))
    for dash in range(6):
        strip(-0.007, 0.007, (226, 226, 220), 1.12 + dash * 0.36, 0.94 + dash * 0.36)
    for row in range(8):
        nearness = 1 / (2.7 - row * 0.16)
        for side in (-1, 1):
            x, y = ground_point(large, side * rng.uniform(0.88, 1.15), nearness)
            draw_shrub(draw, rng, x, y, large[0] * nearness * rng.uniform(0.07, 0.11))
    image = image.resize(size, Image.Resampling.LANCZOS)
    return roughen(roughen(image, rng, 60, 8), rng, 2, 14)


def plate(text: str, background: Colour) -> Image.Image:
    font = ImageFont.truetype(PLATE_FONT, 96)
    left, top, right, bottom = font.getbbox(text)
    letters = Image.new("L", (int(right - left), int(bottom - top)))
    ImageDraw.Draw(letters).text((-left, -top), text, 255, font)
    image = Image.new("RGB", (520, 124), background)
    draw = ImageDraw.Draw(image)
    draw.rectangle((0, 0, 42, 124), (20, 60, 160))
    draw.rounded_rectangle((0, 0, 519, 123), 10, outline=BLACK, width=4)
    image.paste(BLACK, (62, 20), letters.resize((436, 84), Image.Resampling.LANCZOS))
    return image


def panel(image: Image.Image, half: list[tuple[int, int]], top: Colour, bottom: Colour) -> None:
    """A rounded, shaded shape, symmetric about the middle; `half` is (offset from it, y)."""
    middle = image.width // 2
    outline = [(middle + x, y) for x, y in half] + [(middle - x, y) for x, y in half[::-1]]
    mask = Image.new("L", image.size)
    ImageDraw.Draw(mask).polygon(outline, 255)
    mask = mask.filter(ImageFilter.GaussianBlur(12)).point(lambda value: 255 * (value > 127))
    low, high = min(y for _, y in half), max(y for _, y in half)
    ramp = Image.new("L", image.size)
    ramp.paste(Image.linear_gradient("L").resize((image.width, high - low)), (0, low))
    ends = [Image.new("RGBA", image.size, colour) for colour in (bottom, top)]
    image.paste(Image.composite(ends[0], ends[1], ramp), mask=mask)


def draw_body(image: Image.Image, paint: Colour) -> None:
    flank = [(270, 40), (350, 170), (415, 430), (450, 680), (450, 900), (410, 965)]
    panel(image, flank, tint(paint, 0.75), tint(paint, 0.6))
    panel(image, [(300, 150), (335, 190), (390, 440), (300, 440)], GLASS, BLACK)
    roof = [(0, 22), (262, 34), (305, 240), (385, 470)]
    panel(image, roof, tint(paint, 1, 40), tint(paint, 0.9))
    panel(image, [(0, 226), (280, 240), (356, 455), (0, 478)], (112, 140, 164), tint(GLASS, 0.7))
    bonnet = [(0, 486), (366, 464), (405, 660), (270, 706), (0, 716)]
    panel(image, bonnet, tint(paint, 0.9), tint(paint, 1, 36))
    panel(image, [(440, 790), (436, 900), (400, 955)], tint(paint, 0.95), tint(paint, 0.65))
    panel(image, [(250, 722), (215, 812)], BLACK, BLACK)
    panel(image, [(230, 880), (280, 950)], BLACK, tint(BLACK, 1.6))


def draw_fittings(image: Image.Image, paint: Colour) -> None:
    """The left side's lamps, mirror and trim, and their mirror image."""
    side = Image.new("RGBA", image.size)
    draw = ImageDraw.Draw(side)
    draw.rounded_rectangle((22, 410, 112, 462), 22, tint(paint, 0.8), BLACK, 3)
    draw.polygon([(72, 690), (228, 726), (250, 782), (84, 764)], (58, 64, 72), BLACK, 4)
    draw.ellipse((94, 708, 148, 760), (250, 250, 236), CHROME, 6)
    draw.ellipse((162, 726, 208, 770), (232, 238, 244), CHROME, 6)
    draw.rounded_rectangle((100, 866, 190, 912), 18, BLACK)
    draw.ellipse((128, 874, 160, 904), CHROME)
    draw.line((270, 496, 300, 696), tint(paint, 0.8), 4)
    draw.line((220, 456, 440, 448), BLACK, 6)
    for y in (744, 766, 788):
        draw.line((286, y, 500, y), tint(CHROME, 0.55), 5)
    draw.ellipse((472, 738, 528, 794), BLACK, CHROME, 7)
    image.alpha_composite(side)
    image.alpha_composite(side.transpose(Image.Transpose.FLIP_LEFT_RIGHT))


def car(text: str, paint: Colour) -> Sprite:
    """A car from the front and above, with its shadow."""
    image = Image.new("RGBA", SPRITE_SIZE)
    ImageDraw.Draw(image).rounded_rectangle((40, 420, 960, 1025), 90, (0, 0, 0, 170))
    image = image.filter(ImageFilter.GaussianBlur(14))
    for left in (66, 814):
        ImageDraw.Draw(image).rounded_rectangle((left, 840, left + 120, 1012), 30, BLACK)
    draw_body(image, paint)
    draw_fittings(image, paint)
    x, y, width, height = 350, 830, 300, 72
    face = plate(text, (240, 240, 234)).resize((width, height), Image.Resampling.LANCZOS)
    image.paste(face, (x, y))
    return Sprite(image, (x, y, width, height))


def burn_in(frame: Image.Image, text: str) -> None:
    size = frame.height // 30
    font = ImageFont.truetype(CLOCK_FONT, size)
    ImageDraw.Draw(frame).text(
        (size, size // 2), text, "white", font, stroke_width=2, stroke_fill=0
    )
