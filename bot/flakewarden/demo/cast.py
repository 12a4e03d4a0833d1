"""The tests of the demo's invented fortnight, and the troubles that some of them have."""

from dataclasses import dataclass

from flakewarden.model.identity import TestId


@dataclass(frozen=True)
class Trouble:
    test: TestId
    platforms: tuple[str, ...]
    chance: float  # of failing, in each attempt
    days: range
    message: str  # "{n}" stands for a number that varies
    crashes: bool = False  # it takes its worker down, so muting cannot help

    @property
    def file(self) -> str:
        return f"{self.test.suite.replace('.', '/')}.py"


CODEOWNERS = """
/tests/test_checkout.py  @acme/payments
/tests/test_refunds.py   @acme/payments
/tests/test_search.py    @acme/search
/tests/test_images.py    @acme/media
/tests/test_orders.py    @acme/fulfilment
"""

TROUBLES = (
    Trouble(
        TestId("tests.test_checkout", "test_two_buyers_race_for_the_last_item"),
        ("linux", "windows"),
        0.3,
        range(99),
        "DeadlockDetected: process {n} waits for a lock on relation stock",
    ),
    Trouble(
        TestId("tests.test_images", "test_resize_keeps_colours[webp]"),
        ("gpu",),
        0.45,
        range(1, 7),
        "AssertionError: {n} of 65536 pixels differ from the reference",
    ),
    Trouble(
        TestId("tests.test_orders", "test_export_replaces_the_old_file"),
        ("windows",),
        0.35,
        range(4, 99),
        "Windows fatal exception: access violation in thread {n}",
        crashes=True,
    ),
    Trouble(
        TestId("tests.test_search", "test_new_product_is_found_at_once"),
        ("macos",),
        0.4,
        range(7, 12),
        "TimeoutError: the index was still stale after {n} ms",
    ),
    Trouble(
        TestId("tests.test_sessions", "test_cart_survives_login"),
        ("linux",),
        0.12,
        range(10, 99),
        "ConnectionResetError: the cache closed connection {n}",
    ),
    Trouble(
        TestId("tests.test_mail", "test_receipt_is_sent_once"),
        ("macos",),
        0.08,
        range(9, 99),
        "OSError: port {n} is already in use",
    ),
    Trouble(
        TestId("tests.test_refunds", "test_partial_refund_rounds_down"),
        ("windows",),
        1,
        range(13, 99),
        "AssertionError: Decimal('3.34') != Decimal('3.33')",
    ),
)

SOUND = (
    *(TestId("test_shop", name) for name in ("test_total", "test_discount", "test_thumbnails")),
    *(
        TestId(f"tests.test_{area}", f"test_{verb}_{area}[{currency}]")
        for area in ("checkout", "orders", "refunds", "search", "sessions")
        for verb in ("create", "list", "update")
        for currency in ("eur", "gbp", "jpy", "usd")
    ),
)
