"""Letting models that have an encoder in common pass each text of a batch through it only once."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from typing import Any, TypeVar

T = TypeVar("T")

#: What each network made of each text.
_RESULTS: ContextVar[dict[Hashable, dict[str, Any]] | None] = ContextVar("results", default=None)


@contextmanager
def sharing_passes() -> Iterator[None]:
    """Let `read_once` remember its results until the block ends."""
    token = _RESULTS.set({})
    try:
        yield
    finally:
        _RESULTS.reset(token)


@contextmanager
def reading_ahead(read: Callable[[Sequence[str]], object], texts: Sequence[str]) -> Iterator[None]:
    """Call `read` in a second thread during the block, so that its `read_once` knows the texts afterwards.

    An error there is dropped, since it comes again when the texts are asked for.
    """
    with ThreadPoolExecutor(1) as beside:
        if texts and _RESULTS.get() is not None:
            beside.submit(copy_context().run, read, texts)
        yield


def read_once(
    network: Hashable, read: Callable[[Sequence[str]], Iterable[T]], texts: Sequence[str]
) -> list[T]:
    """Return what `read` makes of each text. `network` must hold all else that decides the result."""
    shared = _RESULTS.get()
    known = {} if shared is None else shared.setdefault(network, {})
    if new := [text for text in dict.fromkeys(texts) if text not in known]:
        known.update(zip(new, read(new), strict=True))
    return [known[text] for text in texts]
