"""The demo's project. The story edits a copy of it."""

import os
import random

# Stands for the timing that no one controls. Seeded by the job, so that the story is the same each time.
_luck = random.Random(os.environ.get("JOB_SEED"))


def total(prices: list[int]) -> int:
    return sum(prices)


def discounted(price: int, percent: int) -> int:
    return price * (100 - percent) // 100


def thumbnails(images: list[str], device: str) -> list[str]:
    done = [f"{image}.small" for image in images]
    if device == "gpu" and _luck.random() < 0.4:
        done.reverse()  # the kernels finish in any order
    return done
