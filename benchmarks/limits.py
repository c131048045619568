"""Prints how fast this machine reads memory and multiplies matrices, with every core."""

import os
import timeit
from concurrent.futures import ThreadPoolExecutor

import numpy as np


def bandwidth(megabytes: int) -> float:
    cores = os.cpu_count() or 1
    parts = np.array_split(np.ones(megabytes * 125_000), cores)
    with ThreadPoolExecutor(cores) as pool:
        return megabytes / min(timeit.repeat(lambda: list(pool.map(np.max, parts)), number=1, repeat=30))


def main() -> None:
    for megabytes in (32, 200):
        print(f"Reading {megabytes} MB: {bandwidth(megabytes) / 1e3:.0f} GB/s")
    square = np.random.default_rng(0).normal(size=(2_000, 2_000))
    other = square.copy()
    seconds = min(timeit.repeat(lambda: square @ other, number=1, repeat=5))
    print(f"Multiplying matrices: {len(square) ** 3 / seconds / 1e9:.0f} billion multiply-adds a second")


if __name__ == "__main__":
    main()
