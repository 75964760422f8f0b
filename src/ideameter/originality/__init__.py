"""A scorer trained on human ratings: training, inference and evaluation."""
