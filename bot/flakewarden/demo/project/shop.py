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
    return _from_kernels(done, batch=1) if device == "gpu" else done


def _from_kernels(results: list[str], batch: int) -> list[str]:
    done = [results[start : start + batch] for start in range(0, len(results), batch)]
    if _luck.random() < 0.4:
        done.reverse()  # the kernels finish in any order
    return [result for kernel in done for result in kernel]
