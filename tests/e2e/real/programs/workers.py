"""usage: workers.py fork|spawn. The length of a dot product tells who computed it."""

import multiprocessing
import sys

import numpy as np


def dots(length, count):
    return sum(np.ones(length) @ np.ones(length) for _ in range(count))


def main():
    context = multiprocessing.get_context(sys.argv[1])
    print(dots(20, 5), flush=True)

    workers = [context.Process(target=dots, args=(30 + i, 1000 * (i + 1))) for i in range(2)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    print([worker.exitcode for worker in workers], flush=True)

    # Leaving this block kills the pool's processes with SIGTERM.
    with context.Pool(2) as pool:
        print(sum(pool.starmap(dots, [(40, 50)] * 12, chunksize=1)))
    print(dots(21, 7))


if __name__ == "__main__":
    main()
