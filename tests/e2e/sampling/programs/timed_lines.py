"""Prints, as JSON, the number and the wall time of each line that calls took()."""

import json
import os
import sys
import threading
import time
from time import monotonic_ns as now


def took(start, _):
    frame = sys._getframe(1)
    line = {"line": frame.f_lineno, "function": frame.f_code.co_name, "wall_ns": now() - start}
    os.write(1, json.dumps(line).encode() + b"\n")


def sleep():
    took(now(), time.sleep(0.4))


def sleep_on_thread():
    took(now(), time.sleep(0.4))


def compute_in_child():
    took(now(), sum(range(20_000_000)))


def idle(done):
    done.wait()


done = threading.Event()
idler = threading.Thread(target=idle, args=(done,))
idler.start()
sleeper = threading.Thread(target=sleep_on_thread)
sleeper.start()
sleep()
sleeper.join()
done.set()
idler.join()
if os.fork() == 0:
    compute_in_child()
    os._exit(0)
os.wait()
