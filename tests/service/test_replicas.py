"""A replica's metrics and memory, without Ray."""

import asyncio
from dataclasses import replace
from types import SimpleNamespace
from unittest.mock import Mock

from ideameter.core.manifest import ImageEncoderSpec
from ideameter.encoders import images
from ideameter.service import deployments
from ideameter.service.settings import Settings, make_settings


def test_a_scrape_has_the_requests_of_a_slow_report_and_those_of_other_replicas(monkeypatch):
    for name in ("listen_at_node_address", "use_threads", "Backend"):
        monkeypatch.setattr(deployments, name, Mock())
    meter = deployments.Meter()

    async def send(observed):
        await asyncio.sleep(0.02 if observed else 0)
        return await meter(observed)

    async def scrapes():
        # Serve's decorator hides the class behind one whose constructor needs a replica.
        (scorer,) = (kind for kind in deployments.Scorer.__mro__ if "observe" in vars(kind))
        first, second = (scorer(None, None, SimpleNamespace(remote=send)) for _ in range(2))
        first.observe("/v1/items", 200, 0.1)
        _, overtaking = await asyncio.gather(first.metrics(), first.metrics())
        second.observe("/v1/items", 200, 0.1)
        return overtaking, await second.metrics()

    for count, text in enumerate(asyncio.run(scrapes()), 1):
        assert f'ideameter_request_seconds_count{{route="/v1/items",status="200"}} {count}.0' in text


def test_a_replicas_memory_counts_the_image_model_where_it_is_loaded(monkeypatch):
    typed = make_settings(None, [], None, False, None)
    scorer, on_paper = typed.scorer(), replace(typed, reads_sheets=True)
    monkeypatch.setattr(Settings, "scorer", lambda _: scorer)
    assert on_paper.replica_bytes() == typed.replica_bytes()
    scorer.norms.card.image_model = ImageEncoderSpec(model="siglip", revision="0", size=224)
    assert on_paper.replica_bytes() == typed.replica_bytes() + images.MEMORY
