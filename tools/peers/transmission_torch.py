#!/usr/bin/env python3
"""Compares the transmission operator with PyTorch, eager and compiled, for speed and error.

All contenders run in this process, on the same tensors and stream, in turns with a copy of as many
bytes. Errors are against PyTorch's FP64, which is good to about 1e-8 of an FP32 ULP.
"""

import argparse
import ctypes
import json
import statistics
import sys
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

import torch

Tensors = tuple[torch.Tensor, ...]
Work = Callable[[], Tensors]

BEAMS = {"ordinary": 1e6, "tail": ctypes.c_float(1e30).value, "mixed": 1e6}
OUTPUTS = ("transmission", "removed", "counts", "log_transmission")
HOST_SCALAR = 1
UNCHECKED = 1
ITERATIONS = 20
BATCHES = 7


class Beam(ctypes.Structure):
    _fields_ = (("kind", ctypes.c_int), ("value", ctypes.c_float), ("values", ctypes.c_void_p))


def addresses(tensors: Tensors) -> ctypes.Array[ctypes.c_void_p]:
    """A pf_transmission_outputs or pf_transmission_seeds."""
    return (ctypes.c_void_p * len(tensors))(*(tensor.data_ptr() for tensor in tensors))


class Operator:
    """A patchflow workspace on PyTorch's context and current stream.

    Its results come from PyTorch's allocator, so that all contenders write to the same memory.
    """

    def __init__(self, library: Path, pixels: int) -> None:
        self.library = ctypes.CDLL(str(library.resolve()))
        self.library.pf_last_error.restype = ctypes.c_char_p
        self.pixels = ctypes.c_int64(pixels)
        self.workspace = ctypes.c_void_p()
        device = ctypes.c_void_p()
        name = f"cuda:{torch.cuda.current_device()}".encode()
        stream = ctypes.c_void_p(torch.cuda.current_stream().cuda_stream)
        self.call("pf_device_open", ctypes.byref(device), name)
        self.call(
            "pf_transmission_create", ctypes.byref(self.workspace), device, self.pixels, stream
        )
        self.library.pf_device_destroy(device)

    def call(self, name: str, *arguments: object) -> None:
        if getattr(self.library, name)(*arguments) != 0:
            raise RuntimeError(f"{name}: {self.library.pf_last_error().decode()}")

    def launch(self, name: str, depth: torch.Tensor, beam: float, *rest: object) -> None:
        start = ctypes.c_void_p(depth.data_ptr())
        scalar = ctypes.byref(Beam(HOST_SCALAR, beam, None))
        self.call(name, self.workspace, UNCHECKED, self.pixels, start, scalar, *rest)

    def forward(self, depth: torch.Tensor, beam: float) -> Tensors:
        outputs = tuple(torch.empty_like(depth) for _ in OUTPUTS)
        self.launch("pf_transmission_forward", depth, beam, addresses(outputs))
        return outputs

    def gradient(self, depth: torch.Tensor, beam: float, *seeds: torch.Tensor) -> Tensors:
        result = torch.empty_like(depth)
        start = ctypes.c_void_p(result.data_ptr())
        self.launch("pf_transmission_gradient", depth, beam, addresses(seeds), start, None)
        return (result,)

    def finish(self) -> None:
        self.call("pf_transmission_status", self.workspace)
        self.library.pf_transmission_destroy(self.workspace)


def forward(depth: torch.Tensor, beam: float) -> Tensors:
    logarithm = -depth
    transmission = torch.exp(logarithm)
    return transmission, -torch.expm1(logarithm), beam * transmission, logarithm


def gradient(depth: torch.Tensor, beam: float, *seeds: torch.Tensor) -> Tensors:
    """Written out, which moves fewer bytes than autograd would."""
    return (torch.exp(-depth) * (seeds[1] - seeds[0] - beam * seeds[2]) - seeds[3],)


def draw_depths(kind: str, pixels: int) -> torch.Tensor:
    share = torch.rand(pixels, device="cuda")
    ordinary, tail, weak = 20 * share, 64 + 136 * share, 10 ** (11 * share - 12)
    if kind != "mixed":
        return tail if kind == "tail" else ordinary
    choice = torch.randint(3, (pixels,), device="cuda")
    return torch.where(choice == 0, ordinary, torch.where(choice == 1, tail, weak))


def forward_errors(results: Tensors, depth: torch.Tensor, beam: float) -> dict[str, float]:
    """The largest error of each output in ULP, and the counts that were wrongly zero."""
    truths = forward(depth.double(), beam)
    errors = {}
    for name, result, truth in zip(OUTPUTS, results, truths, strict=True):
        exponent = torch.frexp(truth.abs().clamp(min=2.0**-126)).exponent
        ulp = torch.exp2(exponent.double() - 24)
        errors[name] = float(((result.double() - truth).abs() / ulp).max())
    errors["lost_counts"] = float(((results[2] == 0) & (truths[2].float() != 0)).sum())
    return errors


def gradient_errors(
    results: Tensors, depth: torch.Tensor, beam: float, *seeds: torch.Tensor
) -> dict[str, float]:
    """The largest error, as a share of the operator's budget."""
    wide = [seed.double() for seed in seeds]
    weights = wide[0].abs() + wide[1].abs() + beam * wide[2].abs()
    budget = 2.0**-19 * (torch.exp(-depth.double()) * weights + wide[3].abs()) + 2.0**-148
    truth = gradient(depth.double(), beam, *wide)[0]
    return {"budgets": float(((results[0].double() - truth).abs() / budget).max())}


def time_batch(work: Callable[[], object]) -> float:
    start, stop = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    start.record()
    for _ in range(ITERATIONS):
        work()
    stop.record()
    stop.synchronize()
    return float(start.elapsed_time(stop)) / ITERATIONS


@dataclass
class Record:
    depths: str
    work: str
    contender: str
    milliseconds: list[float]
    copy_milliseconds: list[float]
    errors: dict[str, float]

    def row(self) -> str:
        median = statistics.median(self.milliseconds)
        share = statistics.median(self.copy_milliseconds) / median
        errors = ", ".join(f"{name} {value:.3g}" for name, value in self.errors.items())
        label = f"{self.depths:9} {self.work:9} {self.contender:10}"
        return f"{label} {median:9.4f} {share:6.3f}  {errors}"


def race(work: Work, arrays: int, pixels: int) -> tuple[list[float], list[float]]:
    """Times the work, and a copy that moves as much as its arrays hold."""
    source = torch.rand(arrays * pixels // 2, device="cuda")
    copy = partial(torch.empty_like(source).copy_, source)
    turns = [(time_batch(work), time_batch(copy)) for _ in range(1 + BATCHES)][1:]
    return [turn[0] for turn in turns], [turn[1] for turn in turns]


def compare(operator: Operator, depths: str, pixels: int) -> list[Record]:
    given = (draw_depths(depths, pixels), BEAMS[depths])
    seeds = tuple(2 * torch.rand(pixels, device="cuda") - 1 for _ in OUTPUTS)
    works: list[
        tuple[str, Callable[..., Tensors], Callable[..., dict[str, float]], Tensors, int]
    ] = [
        ("forward", forward, forward_errors, (), 5),
        ("gradient", gradient, gradient_errors, seeds, 6),
    ]
    records = []
    for name, formula, judge, extra, arrays in works:
        contenders = {
            "patchflow": getattr(operator, name),
            "eager": formula,
            "compiled": torch.compile(formula, dynamic=False),
        }
        for contender, function in contenders.items():
            work = partial(function, *given, *extra)
            errors = judge(work(), *given, *extra)
            records.append(Record(depths, name, contender, *race(work, arrays, pixels), errors))
            print(records[-1].row(), flush=True)
    return records


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    built = Path(__file__).resolve().parent.parent.parent / "build" / "libpatchflow.so"
    parser.add_argument("--library", type=Path, default=built, help="by default in build/")
    parser.add_argument("--pixels", type=int, default=2**26, help="2**26 by default")
    parser.add_argument("--json", type=Path, help="write the raw samples to this file")
    options = parser.parse_args()
    if not 0 < options.pixels < 2**31:
        parser.error("--pixels must be from 1 to 2**31 - 1")
    if not options.library.is_file():
        parser.error(f"{options.library} is missing; build it, or name it with --library")
    if not torch.cuda.is_available():
        print("error: PyTorch sees no GPU", file=sys.stderr)
        return 3

    torch.manual_seed(1)
    operator = Operator(options.library, options.pixels)
    setting = (
        f"{options.pixels} pixels on {torch.cuda.get_device_name()}, torch {torch.__version__}"
    )
    print(f"{setting}\n\ndepths    work      contender  median ms  share  largest errors")
    records = [record for depths in BEAMS for record in compare(operator, depths, options.pixels)]
    operator.finish()
    if options.json is not None:
        document = {"setting": setting, "records": [asdict(record) for record in records]}
        options.json.write_text(json.dumps(document, indent=2) + "\n")
    return 0


if __name__ == "__main__":
    sys.exit(main())
