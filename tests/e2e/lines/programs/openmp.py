"""Calls the library that the argument names, which was built from parallel_dots.c."""

import ctypes
import sys
import threading

from witness import here

extension = ctypes.CDLL(sys.argv[1])


def overlap():
    extension.overlapping_dots(here(4)[0])


extension.parallel_dots(here(1)[0])
extension.parallel_dots(here(2)[0])
extension.dot_on_own_thread(3)
other = threading.Thread(target=overlap)
other.start()
extension.overlapping_dots(here(5)[0])
other.join()
