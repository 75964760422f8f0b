import threading

from ideameter.encoders.shared_passes import read_once, reading_ahead, sharing_passes


def test_what_is_read_ahead_in_another_thread_is_not_read_again():
    threads = {}

    def network(texts):
        threads.update(dict.fromkeys(texts, threading.current_thread()))
        return map(str.upper, texts)

    def read(texts):
        return read_once("network", network, texts)

    with reading_ahead(read, ["nobody would remember this"]):
        pass
    with sharing_passes():
        with reading_ahead(read, ["a"]):
            pass
        assert read(["a", "b"]) == ["A", "B"]
    assert {text: thread is threading.current_thread() for text, thread in threads.items()} == {
        "a": False,
        "b": True,
    }
