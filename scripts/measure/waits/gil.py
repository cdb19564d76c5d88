"""Four threads compute, and so take turns at the interpreter's lock."""
import threading
import time

end = time.monotonic() + 2


def compute():
    while time.monotonic() < end:
        sum(i * i for i in range(1000))


threads = [threading.Thread(target=compute) for _ in range(4)]
for thread in threads:
    thread.start()
for thread in threads:
    thread.join()
