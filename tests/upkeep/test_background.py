import threading

from fadewell.runtime.background import Worker


def test_the_thread_outlives_any_error_and_does_not_quote_it(caplog):
    failed, worked = threading.Event(), threading.Event()

    def step():
        if not failed.is_set():
            failed.set()
            raise OSError("private words")
        worked.set()
        return False

    (worker := Worker(step, finish_at_exit=False)).wake()
    assert failed.wait(60)
    worker.wake()
    assert worked.wait(60)
    worker.stop()
    assert "OSError" in caplog.text
    assert "private" not in caplog.text
