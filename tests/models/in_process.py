"""Quicker ways to fit a model with the real loops: in this process without Ray, and with a brief tagger."""

from functools import partial

import torch

from ideameter.api.workers import RayWorkers
from ideameter.models.originality.filler import filler_filter, tagger
from ideameter.training.context import DistributedContext


class LoneWorker(DistributedContext):
    """Keeps its checkpoints in a folder, as Ray Train would."""

    def __init__(self, work):
        super().__init__(torch.device("cpu"))
        self.work, self.kept = work, None

    def checkpoint(self, name, save, metrics):
        self.kept = self.work / name
        save(self.kept)


def without_ray(monkeypatch):
    def train(_, loop, given, work, steps=0):
        worker = LoneWorker(work)
        loop(given, worker)
        return worker.kept

    monkeypatch.setattr(RayWorkers, "train", train)
    monkeypatch.setattr(RayWorkers, "map", lambda _, job, numbers: map(job, numbers))


def with_a_brief_tagger(monkeypatch):
    """Learn filler from few examples in few steps, for a test in which no model has to be good."""
    monkeypatch.setattr(filler_filter, "_PADDED", 150)
    monkeypatch.setattr(tagger, "learn_tagger", partial(tagger.learn_tagger, steps=100))
