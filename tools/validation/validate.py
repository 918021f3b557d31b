"""Runs published cases, and prints our value, the reference and the verdict for each result.

Exits with 0 if all pass, and with 1 if a result is off or a run fails.
"""

import argparse
import json
import math
import os
import shlex
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

from published import CASES, Check, Summary

ROOT = Path(__file__).resolve().parents[2]
ROW = "{:<20} {:<21} {:>11} {:>15} {:>9} {:>9}  {}"
STL_FILE = "sphere.stl"
STL_BANDS = 256


def write_sphere(path: Path) -> None:
    """A binary STL of diameter 1, whose facets lie within 2e-5 of the sphere."""

    def vertex(band: int, sector: int) -> tuple[float, float, float]:
        polar = math.pi * band / STL_BANDS
        around = math.pi * (sector % (2 * STL_BANDS)) / STL_BANDS
        radius = 0.5 * math.sin(polar) if band < STL_BANDS else 0.0
        return radius * math.cos(around), radius * math.sin(around), 0.5 * math.cos(polar)

    facets = []
    for band in range(STL_BANDS):
        for sector in range(2 * STL_BANDS):
            first, opposite = vertex(band, sector), vertex(band + 1, sector + 1)
            if band < STL_BANDS - 1:
                facets.append(first + vertex(band + 1, sector) + opposite)
            if band > 0:
                facets.append(first + opposite + vertex(band, sector + 1))
    records = b"".join(struct.pack("<12x9f2x", *facet) for facet in facets)
    path.write_bytes(struct.pack("<80xI", len(facets)) + records)


def arguments_of(name: str, examples: Path, stl: Path) -> list[str]:
    words = ["run", str(examples / CASES[name].file)]
    for setting in CASES[name].settings:
        words += ["--set", setting.replace("{stl}", json.dumps(str(stl), ensure_ascii=False))]
    return words


def run(name: str, asked: argparse.Namespace, folder: Path) -> Summary | None:
    stl = folder.resolve() / STL_FILE
    if any("{stl}" in setting for setting in CASES[name].settings):
        write_sphere(stl)
    command = [asked.patchflow, *arguments_of(name, ROOT / "examples", stl)]
    command += [f"--set={setting}" for setting in asked.set]
    command += ["--device", asked.device, "--out", str(folder / name)]
    code = subprocess.run(command, stdout=subprocess.DEVNULL, check=False).returncode
    if code != 0:
        print(f"{name:<20} FAILED with exit code {code}: {shlex.join(command)}")
        return None
    summary: Summary = json.loads((folder / name / "summary.json").read_text(encoding="utf-8"))
    return summary


def judge(name: str, check: Check, summaries: dict[str, Summary | None]) -> bool:
    def read(case: str) -> float:
        summary = summaries[case]
        return math.nan if summary is None else check.read(summary)

    ours = read(name)
    reference = read(check.reference) if isinstance(check.reference, str) else check.reference
    low, high = reference if isinstance(reference, tuple) else (reference, reference)
    middle = (low + high) / 2
    error = (ours - middle) / (check.scale or middle)
    passes = low <= ours <= high if check.tolerance is None else abs(error) <= check.tolerance
    print(
        ROW.format(
            name,
            check.quantity,
            f"{ours:.6g}",
            f"{low:g} to {high:g}" if low < high else f"{low:.7g}",
            f"{100 * error:+.2f} %",
            "the range" if check.tolerance is None else f"{100 * check.tolerance:g} %",
            "pass" if passes else "FAIL",
        )
    )
    return passes


def with_references(names: list[str]) -> list[str]:
    """The cases in their order, each after those that it is compared with."""
    needed = []
    for name in names:
        needed += [c.reference for c in CASES[name].checks if isinstance(c.reference, str)]
        needed.append(name)
    return list(dict.fromkeys(needed))


def validate(asked: argparse.Namespace, folder: Path) -> bool:
    folder.mkdir(parents=True, exist_ok=True)
    print(ROW.format("case", "quantity", "ours", "reference", "off by", "bound", "verdict"))
    summaries: dict[str, Summary | None] = {}
    verdicts = []
    for name in with_references(asked.names or list(CASES)):
        sys.stdout.flush()
        summary = summaries[name] = run(name, asked, folder)
        if summary is None:
            verdicts.append(False)
            continue
        verdicts += [judge(name, check, summaries) for check in CASES[name].checks]
        cells, seconds = sum(summary["cells"]), summary["wall_seconds"]
        print(f"{'':<20} ({cells:,} cells, {seconds:.1f} s on {summary['device_model']})")
    return all(verdicts)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="tools/validate", description=__doc__, allow_abbrev=False)
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help="the cases to run; all by default")
    add("--list", action="store_true", help="print each case's command, and run nothing")
    add("--device", default=os.environ.get("PATCHFLOW_TEST_DEVICE", "auto"), help="as for run")
    add("--out", type=Path, metavar="DIR", help="keep the runs there; given again, they resume")
    add("--set", action="append", default=[], metavar="KEY=VALUE", help="change every case")
    add("--patchflow", default=str(ROOT / "build/patchflow"), metavar="PROGRAM", help="to test")
    asked = parser.parse_args()
    for name in asked.names:
        if name not in CASES:
            parser.error(f"no case {name!r}; the cases are {', '.join(CASES)}")
    return asked


def main() -> int:
    asked = parse_arguments()
    if asked.list:
        for name in asked.names or CASES:
            words = arguments_of(name, Path("examples"), Path.cwd() / STL_FILE)
            print(f"{name:<20} patchflow {shlex.join(words)}")
        return 0
    try:
        with tempfile.TemporaryDirectory() as scratch:
            return 0 if validate(asked, asked.out or Path(scratch)) else 1
    except OSError as error:
        print(f"error: {error}; check --patchflow and --out", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
