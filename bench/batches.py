"""Times a thousand LID calls on 256 x 512 batches, as in a training loop, beside torch.cdist with topk."""

import time
from collections.abc import Callable

import torch

import dimscope as ds

K = 20


def thousand_calls(call: Callable[[torch.Tensor], object], batches: torch.Tensor) -> float:
    start = time.perf_counter()
    for index in range(1000):
        call(batches[index % len(batches)])
    return time.perf_counter() - start


def main() -> None:
    batches = torch.randn(50, 256, 512, generator=torch.Generator().manual_seed(0))
    calls = {
        "dimscope": lambda batch: ds.local_dimension(batch, k=K, threads=torch.get_num_threads()),
        "torch": lambda batch: torch.cdist(batch, batch).topk(K + 1, largest=False),
    }
    best = {name: min(thousand_calls(call, batches) for _ in range(3)) for name, call in calls.items()}
    for name, seconds in best.items():
        print(f"{name}: {seconds:.3f} s")
    print(f"{best['torch'] / best['dimscope']:.1f}x on {torch.get_num_threads()} threads")


if __name__ == "__main__":
    main()
