import threading
from contextlib import contextmanager

from fadewell_dashboard.server import Dashboard


@contextmanager
def serving(first_shown, port=0):
    dashboard = Dashboard(first_shown, port)
    thread = threading.Thread(target=dashboard.run)
    thread.start()
    try:
        yield dashboard
    finally:
        dashboard.stop()
        thread.join()
