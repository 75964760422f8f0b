"""Boxes that people drew round drawings, in YOLO's format or as Label Studio's JSON."""

from ideameter.sheets.labels.boxes import LabelledBox, LabelledPage
from ideameter.sheets.labels.reading import has_labels, read_labels

__all__ = ["LabelledBox", "LabelledPage", "has_labels", "read_labels"]
