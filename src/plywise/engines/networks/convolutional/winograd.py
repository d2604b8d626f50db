"""Convolution by Winograd's F(3x3, 3x3): 25 products for a tile of nine cells, and not 81.

A tile and its border are spread to 25 points, and so is each filter. At each point, the tiles are
multiplied by the filters as matrices. The products are then gathered into tiles again.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from plywise.runtime import simd
from plywise.runtime.kernels import inlined, routine, singles, words
from plywise.runtime.simd import BLOCK

TILE, SIDE, POINTS = 3, 5, 25
TILES_AT_ONCE = 3
_LINE = np.array([[3, 0, 0], [-3, -3, -3], [-1, 1, -1], [1, 2, 4], [0, 0, 6]]) / 6
SPREADING = np.kron(_LINE, _LINE).astype(np.float32)
"""From a filter's nine weights to its points, which are those of 0, 1, -1, 2 and infinity."""
_ZERO, _TWO, _THREE, _FOUR = map(np.float32, (0, 2, 3, 4))


@inlined
def _spread_line(target: int, gap: int, source: int, step: int) -> None:
    a, b, c = simd.load(source), simd.load(source + step), simd.load(source + 2 * step)
    rise, e = simd.load(source + 3 * step) - b, simd.load(source + 4 * step)
    simd.store(target, simd.add_product(rise, simd.filled(_TWO), a - c))
    simd.store(target + gap, rise - b - c)
    simd.store(target + 2 * gap, simd.add_product(rise, simd.filled(_THREE), b - c))
    simd.store(target + 3 * gap, rise)
    simd.store(target + 4 * gap, simd.add_product(e - c, simd.filled(-_TWO), rise))


@inlined
def _gather_line(target: int, gap: int, source: int, step: int) -> None:
    b, c = simd.load(source + step), simd.load(source + 2 * step)
    d, e = simd.load(source + 3 * step), simd.load(source + 4 * step)
    simd.store(target, simd.load(source) + d + (b + c))
    simd.store(target + gap, simd.add_product(b - c, simd.filled(_TWO), d))
    simd.store(target + 2 * gap, simd.add_product(b + c + e, simd.filled(_FOUR), d))


@inlined
def _scatter_line(target: int, gap: int, source: int, step: int) -> None:
    """The transpose of `_gather_line`."""
    a, b, c = simd.load(source), simd.load(source + step), simd.load(source + 2 * step)
    simd.store(target, a)
    simd.store(target + gap, a + c + b)
    simd.store(target + 2 * gap, a + c - b)
    simd.store(target + 3 * gap, simd.add_product(a + b + b, simd.filled(_FOUR), c))
    simd.store(target + 4 * gap, c)


@routine
def _spread(net: Any, plane: int) -> None:
    size, stride, scratch, gap = net.size, net.stride, net.scratch, net.tile_room * net.size
    for tile in range(net.tile_count):
        for at in range(0, size, BLOCK):
            corner = plane + words(net.tiles)[tile] - stride - size + at
            target = net.spread + tile * size + at
            for row in range(SIDE):
                _spread_line(scratch + row * SIDE * BLOCK, BLOCK, corner + row * stride, size)
            for n in range(SIDE):
                _spread_line(target + n * gap, SIDE * gap, scratch + n * BLOCK, SIDE * BLOCK)


@routine
def _gather(net: Any) -> None:
    size, stride, scratch, gap = net.size, net.stride, net.scratch, net.tile_room * net.size
    for tile in range(net.tile_count):
        for at in range(0, size, BLOCK):
            corner, source = net.sums + words(net.tiles)[tile] + at, net.products + tile * size + at
            for n in range(SIDE):
                _gather_line(scratch + n * BLOCK, SIDE * BLOCK, source + n * gap, SIDE * gap)
            for row in range(TILE):
                _gather_line(corner + row * stride, size, scratch + row * SIDE * BLOCK, BLOCK)


@routine
def _scatter(net: Any, plane: int) -> None:
    size, stride, scratch, gap = net.size, net.stride, net.scratch, net.tile_room * net.size
    for tile in range(net.tile_count):
        for at in range(0, size, BLOCK):
            corner, target = plane + words(net.tiles)[tile] + at, net.products + tile * size + at
            for row in range(TILE):
                _scatter_line(scratch + row * SIDE * BLOCK, BLOCK, corner + row * stride, size)
            for n in range(SIDE):
                _scatter_line(target + n * gap, SIDE * gap, scratch + n * BLOCK, SIDE * BLOCK)


@inlined
def _multiply(target: int, tiles: int, filters: int, size: int) -> None:
    """Three tiles, by a block of channels. With more, the sums would outgrow AVX2's registers."""
    one = two = three = simd.filled(_ZERO)
    width = size // 4
    for channel in range(width):
        weights = simd.load(filters + channel * size)
        one = simd.add_product(one, simd.filled(singles(tiles)[channel]), weights)
        two = simd.add_product(two, simd.filled(singles(tiles)[width + channel]), weights)
        three = simd.add_product(three, simd.filled(singles(tiles)[2 * width + channel]), weights)
    simd.store(target, one)
    simd.store(target + size, two)
    simd.store(target + 2 * size, three)


@inlined
def matrix_size(net: Any) -> int:
    return int(net.size * net.size // 4)


@routine
def convolve(net: Any, plane: int, filters: int) -> None:
    """Into `sums`, where cells off the board may then hold anything."""
    size, gap, matrix = net.size, net.tile_room * net.size, matrix_size(net)
    _spread(net, plane)
    for point in range(POINTS):
        for at in range(0, size, BLOCK):
            own = filters + point * matrix + at
            for tiles in range(point * gap, (point + 1) * gap, TILES_AT_ONCE * size):
                _multiply(net.products + tiles + at, net.spread + tiles, own, size)
    _gather(net)


@inlined
def _add_slopes(net: Any, target: int, channels: int, errors: int) -> None:
    """For four channels of the input, and a block of those of the output."""
    size = net.size
    one, two = simd.load(target), simd.load(target + size)
    three, four = simd.load(target + 2 * size), simd.load(target + 3 * size)
    for tile in range(net.tile_count):
        given, error = singles(channels + tile * size), simd.load(errors + tile * size)
        one = simd.add_product(one, simd.filled(given[0]), error)
        two = simd.add_product(two, simd.filled(given[1]), error)
        three = simd.add_product(three, simd.filled(given[2]), error)
        four = simd.add_product(four, simd.filled(given[3]), error)
    simd.store(target, one)
    simd.store(target + size, two)
    simd.store(target + 2 * size, three)
    simd.store(target + 3 * size, four)


@routine
def add_gradient(net: Any, gradient: int, plane: int, errors: int) -> None:
    """That of the spread filters, from the plane that they read and the errors of their sums."""
    size, gap, matrix = net.size, net.tile_room * net.size, matrix_size(net)
    _spread(net, plane)
    _scatter(net, errors)
    for point in range(POINTS):
        channels, products = net.spread + point * gap, net.products + point * gap
        for at in range(0, size, BLOCK):
            for channel in range(0, size // 4, 4):
                target = gradient + point * matrix + channel * size + at
                _add_slopes(net, target, channels + 4 * channel, products + at)
