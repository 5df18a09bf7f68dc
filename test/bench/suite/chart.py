"""Draws docs/performance.svg from the tables in docs/performance.md."""

import math
import pathlib
import re

DOCS = pathlib.Path(__file__).parents[3] / "docs"
COLOURS = {"H100": "#1b7f5c", "CPU": "#c9711a"}
LEFT, TOP, ROW, OCTAVE = 110, 50, 26, 80
OCTAVES = range(-2, 5)


def ratios(device):
    """The "Best peer / jit" column of the suite's rows, under a device's heading."""
    section = (DOCS / "performance.md").read_text().split(f"\n### {device}")[1].split("\n#")[0]
    rows = [line.split("|")[1:] for line in section.splitlines() if re.match(r"\| [a-z0-9_]+ \|", line)]
    return {cells[0].strip(): float(cells[4]) for cells in rows}


def x_of(ratio):
    return round(LEFT + OCTAVE * (math.log2(ratio) - OCTAVES[0]), 1)


def main():
    tables = {device: ratios(device) for device in COLOURS}
    bottom = TOP + ROW * len(tables["H100"])
    parts = ['<rect width="100%" height="100%" fill="white"/>',
             f'<text x="{LEFT}" y="20" font-weight="bold">Time of the best peer / time of clkit</text>']
    for octave in OCTAVES:
        x = x_of(2**octave)
        parts += [f'<path d="M{x} {TOP - 6}V{bottom}" stroke="{"#333" if octave == 0 else "#ddd"}"/>',
                  f'<text x="{x}" y="{TOP - 10}" text-anchor="middle">{2**octave:g}x</text>']
    for row, name in enumerate(tables["H100"]):
        parts.append(f'<text x="{LEFT - 8}" y="{TOP + ROW * row + 14}" text-anchor="end">{name}</text>')
        for place, (device, colour) in enumerate(COLOURS.items()):
            parts.append(f'<path d="M{x_of(1)} {TOP + ROW * row + 5 + 10 * place}H{x_of(tables[device][name])}" '
                         f'stroke="{colour}" stroke-width="9"/>')
    parts += [f'<text x="{460 + 60 * place}" y="20" fill="{colour}" font-weight="bold">{device}</text>'
              for place, (device, colour) in enumerate(COLOURS.items())]
    size = f'width="{x_of(2 ** OCTAVES[-1]) + 25}" height="{bottom + 10}"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">'
    (DOCS / "performance.svg").write_text("\n".join([head, *parts, "</svg>\n"]))


if __name__ == "__main__":
    main()
