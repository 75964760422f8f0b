from types import SimpleNamespace
from unittest.mock import Mock

import pytest

from ideameter.api import score
from ideameter.api.engine import _RAY_SECONDS


@pytest.mark.parametrize(
    ("responses", "shards", "models", "language_model_seconds", "gigabytes", "takes_ray"),
    [
        (6000, 5, 0, 0, 64, False),
        (6000, 5, 1, 0, 64, True),
        (400, 2, 0, 1.5, 64, True),
        (150, 1, 0, 1.5, 64, False),
        (400, 2, 0, 1.5, 16, False),
    ],
)
def test_models_count_towards_ray_where_two_workers_can_share_them(
    responses, shards, models, language_model_seconds, gigabytes, takes_ray, monkeypatch
):
    monkeypatch.setattr(score.IdeaEncoder, "model_bytes", 11e9)
    monkeypatch.setattr(score.psutil, "virtual_memory", lambda: SimpleNamespace(available=gigabytes * 1e9))
    model = SimpleNamespace(reads_ideas=True, reads_drawings=False)
    plan = Mock(shards=shards, models=[model] * models, **{"survey.responses": responses})
    assert (score._serial_seconds(plan, language_model_seconds) > _RAY_SECONDS) == takes_ray
