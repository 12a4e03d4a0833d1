import os

import shop


def test_total() -> None:
    assert shop.total([2, 3]) == 5


def test_discount() -> None:
    assert shop.discounted(200, 10) == 180


def test_thumbnails() -> None:
    assert shop.thumbnails(["a", "b"], os.environ["DEVICE"]) == ["a.small", "b.small"]
