"""Time every stage beside its baseline, in processor time on one thread, as a Markdown table.

python benchmarks/run.py [harness] [comparators] [methods] [networks] [real_images]
"""

import importlib
import sys
import time

import cv2
import threadpoolctl
import torch

SUITES = ("harness", "comparators", "methods", "networks", "real_images")
REPEATS = 3


def best_seconds(function):
    function()  # compiles, and fills the processor's caches
    timings = []
    for _ in range(REPEATS):
        start = time.process_time()
        function()
        timings.append(time.process_time() - start)
    return min(timings)


def readable(seconds):
    unit, size = next(
        pair for pair in (("ms", 1e-3), ("µs", 1e-6), ("ns", 0)) if seconds >= pair[1]
    )
    return f"{seconds / (size or 1e-9):.3g} {unit}"


def main():
    suites = [importlib.import_module(name) for name in sys.argv[1:] or SUITES]
    threadpoolctl.threadpool_limits(1)
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    print("| Stage | srbench, an item | Baseline | Its time | Speed-up |\n|---|--:|---|--:|--:|")
    for suite in suites:
        for stage, name, items, *functions in suite.cases():
            ours, theirs = (best_seconds(function) / items for function in functions)
            cells = (stage, readable(ours), name, readable(theirs), f"{theirs / ours:.1f}×")
            print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
