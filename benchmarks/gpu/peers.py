"""Times PyTorch, CuPy or JAX on the work of CudaCases.java, in CudaBenchmark's format.

Usage: peers.py LOG2_SIZE torch|cupy|jax
"""

import statistics
import sys
import time
from collections.abc import Callable, Iterator
from importlib import import_module
from typing import Any

import numpy as np

Work = Callable[[], Any]
Cases = Iterator[tuple[str, Work]]
RUNS = 7


def mix(x: Any) -> Any:
    """Hashing.mix."""
    x = (x ^ (x >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return x ^ (x >> np.uint64(31))


class Inputs:
    def __init__(self, n: int, to_device: Callable[[Any], Any]) -> None:
        hashes = mix(np.arange(max(n, 32 << 16), dtype=np.uint64))
        floats = (hashes >> np.uint64(40)).astype(np.float32)

        def small(count: int, bits: int) -> Any:
            return to_device((hashes[:count] >> np.uint64(64 - bits)).astype(np.int64))

        self.sorted_keys = to_device(np.sort(hashes[: n // 2].view(np.int64)))
        self.probes = to_device(hashes[:n:2].view(np.int64).copy())
        self.x = small(n, 8)
        self.weights = to_device(1 - 2 * (hashes[:n] & np.uint64(1)).astype(np.int64))
        self.scores = to_device(floats[:n])
        self.classes = small(n // 128, 7)
        self.matrix = to_device(floats[: 32 << 16].reshape(-1, 32))
        self.rows = small(n // 32, 16)


def array_cases(xp: Any, data: Inputs) -> Cases:
    """What PyTorch and CuPy spell alike."""
    keys, probes = data.sorted_keys, data.probes
    yield "membership", lambda: keys[xp.searchsorted(keys, probes).clip(0, len(keys) - 1)] == probes
    yield "scan", lambda: data.x.cumsum(0)
    yield "one-cold", lambda: data.scores.reshape(-1, 128).argmax(1)


def torch_cases(torch: Any, data: Inputs) -> Cases:
    yield from array_cases(torch, data)
    yield "topk-long", lambda: torch.topk(data.scores, 100).values
    yield "topk-long-k4096", lambda: torch.topk(data.scores, 4096).values
    yield "topk-medium", lambda: torch.topk(data.scores.reshape(-1, 4096), 10).values
    yield "topk-medium-k100", lambda: torch.topk(data.scores.reshape(-1, 4096), 100).values
    yield "topk-short", lambda: torch.topk(data.scores.reshape(-1, 64), 8).values
    shape, hot = (len(data.classes), 128), data.classes[:, None]
    yield "one-hot", lambda: torch.zeros(shape, device=hot.device).scatter_(1, hot, 1.0)
    yield "gather", lambda: torch.nn.functional.embedding(data.rows, data.matrix)


def jax_cases(jax: Any, data: Inputs) -> Cases:
    def then(a: Any, b: Any) -> Any:
        return a[0] * b[0], a[1] * b[0] + b[1]

    recurrence = jax.jit(lambda w, x: jax.lax.associative_scan(then, (w, x))[1])
    best = jax.jit(lambda scores, k: jax.lax.approx_max_k(scores, k)[0], static_argnums=1)
    short_rows, medium_rows = data.scores.reshape(-1, 64), data.scores.reshape(-1, 4096)
    yield "recurrence", lambda: recurrence(data.weights, data.x)
    yield "topk-long", lambda: best(data.scores, 100)
    yield "topk-medium", lambda: best(medium_rows, 10)
    yield "topk-short", lambda: best(short_rows, 8)


def by_events(new_event: Work, elapsed: Callable[[Any, Any], float], work: Work) -> float:
    start, end = new_event(), new_event()
    start.record()
    work()
    end.record()
    end.synchronize()
    return elapsed(start, end)


def by_clock(work: Work) -> float:
    """For JAX, which shows no events, and for a rehearsal on the CPU."""
    start = time.perf_counter()
    getattr(work(), "block_until_ready", lambda: None)()
    return 1e3 * (time.perf_counter() - start)


def report(peer: str, cases: Cases, timer: Callable[[Work], float], to_host: Any) -> None:
    for name, work in cases:
        total = to_host(work()).astype(np.int64).sum()
        print(name, peer, statistics.median(timer(work) for _ in range(RUNS)), total, sep="\t")


def main(n: int, library: str) -> None:
    lib = import_module(library)
    if library == "torch":
        device = "cuda" if lib.cuda.is_available() else "cpu"

        def timer(work: Work) -> float:
            event = lib.cuda.Event
            return by_events(lambda: event(enable_timing=True), event.elapsed_time, work)

        cases = torch_cases(lib, Inputs(n, lambda array: lib.from_numpy(array).to(device)))
        on_gpu = device == "cuda"
        peer = "PyTorch" if on_gpu else "PyTorch on the CPU"
        report(peer, cases, timer if on_gpu else by_clock, lambda result: result.cpu().numpy())
    elif library == "cupy":
        report(
            "CuPy",
            array_cases(lib, Inputs(n, lib.asarray)),
            lambda work: by_events(lib.cuda.Event, lib.cuda.get_elapsed_time, work),
            lib.asnumpy,
        )
    else:
        lib.config.update("jax_enable_x64", True)
        peer = "JAX on the CPU" if lib.default_backend() == "cpu" else "JAX"
        report(peer, jax_cases(lib, Inputs(n, lib.device_put)), by_clock, np.asarray)


if __name__ == "__main__":
    main(1 << int(sys.argv[1]), sys.argv[2])
