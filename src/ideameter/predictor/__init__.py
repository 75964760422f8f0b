"""Predicting high and low creativity from questionnaires."""
