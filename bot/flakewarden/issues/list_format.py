"""The disabled list's formats. On their own, so that `--help` can name them and start quickly."""

from enum import StrEnum


class Format(StrEnum):
    FLAKEWARDEN = "flakewarden"
    PYTORCH = "pytorch"
    PYTORCH_CONDENSED = "pytorch-condensed"
