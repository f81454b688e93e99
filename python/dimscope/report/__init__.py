"""Everything about one data set, on one offline HTML page."""

from dimscope.report.findings import Report, report

__all__ = ["Report", "report"]
