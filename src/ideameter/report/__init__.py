"""Workbooks, reports and their figures."""
