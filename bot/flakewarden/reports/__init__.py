"""Test reports, read into results. No other code knows their formats."""

from flakewarden.reports.doubts import parents_of
from flakewarden.reports.files import Source
from flakewarden.reports.job import JobReport, read_reports
from flakewarden.reports.limits import MAX_DOWNLOAD_BYTES, MAX_LOG_BYTES

__all__ = ["MAX_DOWNLOAD_BYTES", "MAX_LOG_BYTES", "JobReport", "Source", "parents_of", "read_reports"]
