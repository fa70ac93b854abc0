"""Runs every call on shapes that a seed gives, beside the limit and PyTorch.

It prints each call's worst cases, worst first. A sampler's share is of its own best rate.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import geometric_mean
from typing import Any

from measure import NotMeasured, Setup
from report import Part, Target, Unit, number, ratio, table, worst

Facts = dict[str, Any]
Outcomes = dict[str, dict[int, Facts]]  # By call, and then by the index of the shape.

LEAST_SHARE, LEAST_SAMPLER_SHARE, LEAST_LEAD = 0.7, 1 / 3, 0.95
PEERS = ("PyTorch", "torch.compile")
CALLS_ON_PAGE = 12
WHOLE_CALL = -1  # In place of a shape's index.


@dataclass(frozen=True)
class Options:
    seed: int = 2027  # The kernels were tuned on seed 1.
    count: int = 200
    calls: str = ""
    megabytes: float = 512
    allowance: float = 0.15
    cpu: bool = False
    no_peer: bool = False


def outcomes_of(*command: object) -> tuple[Facts, Outcomes]:
    """Also returns the header. After a crash, the program goes on from the next call."""
    header: Facts = {}
    outcomes: Outcomes = {}
    while True:
        begun = len(outcomes)
        words = [*map(str, command), f"--skip={begun}"]
        result = subprocess.run(words, capture_output=True, text=True)
        for line in result.stdout.splitlines():
            if not (line.startswith("{") and line.endswith("}")):
                continue
            facts = json.loads(line)
            if "call" in facts:
                cases = outcomes[facts["call"]] = {}
            elif "shape" in facts:
                cases[facts.pop("shape")] = facts
            else:
                header = facts
        if result.returncode == 0:
            return header, outcomes
        cause = result.stderr.strip().rpartition("\n")[2] or f"status {result.returncode}"
        if not outcomes:
            raise NotMeasured(cause)
        cases[WHOLE_CALL] = {"error": f"the program ended here: {cause}"}
        if len(outcomes) == begun:
            return header, outcomes


def compiled_sample(shapes: list[Facts], timed: list[int], draw: random.Random) -> list[int]:
    """Compiling a case takes seconds, so a call gets one drawn shape and the named ones."""
    named = [i for i in timed if shapes[i]["kind"] == "named"]
    drawn = [i for i in timed if i not in named]
    return named + draw.sample(drawn, min(len(drawn), 1))


def time_peer(shapes: list[Facts], ours: Outcomes, options: Options, compiled: bool) -> Outcomes:
    calls = {call: [i for i in cases if "time" in cases[i]] for call, cases in ours.items()}
    if compiled:
        draw = random.Random(options.seed)
        calls = {call: compiled_sample(shapes, timed, draw) for call, timed in calls.items()}
    plan = {
        "device": "cpu" if options.cpu else "cuda",
        "compiled": compiled,
        "allowance": options.allowance,
        "shapes": shapes,
        "calls": calls,
    }
    with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
        json.dump(plan, file)
        file.flush()
        script = Path(__file__).with_name("shapes_peer.py")
        try:
            return outcomes_of(sys.executable, script, file.name)[1]
        except NotMeasured as cause:
            print(f"PyTorch was not measured: {cause}", file=sys.stderr)
            return {}


def time_all(bin_dir: Path, options: Options) -> Facts:
    program = bin_dir / "cumatrix-bench-shapes"
    if not program.exists():
        raise NotMeasured(f"{program} does not exist")
    names = ("seed", "count", "calls", "megabytes", "allowance")
    flags = [f"--{name}={getattr(options, name)}" for name in names]
    start = time.perf_counter()
    header, ours = outcomes_of(program, *flags, f"--use-gpu={'no' if options.cpu else 'yes'}")
    seconds = {"cumatrix": time.perf_counter() - start}
    facts = {"options": asdict(options), "seconds": seconds, "cumatrix": ours}
    for peer in PEERS:
        start = time.perf_counter()
        is_wanted = ours and not options.no_peer
        compiled = peer == "torch.compile"
        facts[peer] = time_peer(header["shapes"], ours, options, compiled) if is_wanted else {}
        seconds[peer] = time.perf_counter() - start
    return header | facts


def elements_of(shape: Facts) -> int:
    return int(shape["rows"] * shape["cols"])


def megabytes_of(shape: Facts) -> float:
    return elements_of(shape) * (8 if shape["is_double"] else 4) / 2**20


def describe(shape: Facts) -> str:
    text = f"{shape['rows']}x{shape['cols']} {'double' if shape['is_double'] else 'float'}"
    if shape["margin"]:
        text += f", stride {shape['cols'] + shape['margin']}"
    if shape["input_offset"] or shape["output_offset"]:
        text += f", from {shape['input_offset']} to {shape['output_offset']}"
    return text


def shares_of(cases: dict[int, Facts], shapes: list[Facts], large: float) -> dict[int, float]:
    """Of the limit, or of the best rate in the same precision if the call has no limit."""
    rates = {i: elements_of(shapes[i]) / case["time"] for i, case in cases.items()}
    best: dict[bool, float] = defaultdict(float)
    for i, rate in rates.items():
        best[shapes[i]["is_double"]] = max(rate, best[shapes[i]["is_double"]])
    return {
        i: case["limit"] / case["time"]
        if "limit" in case
        else rates[i] / best[shapes[i]["is_double"]]
        for i, case in cases.items()
        if megabytes_of(shapes[i]) >= large
    }


def worst_of(figures: dict[int, float], wanted: float, shapes: list[Facts]) -> Facts | None:
    if not figures:
        return None
    index = min(figures, key=lambda i: figures[i])
    return {
        "figure": figures[index],
        "wanted": wanted,
        "shape": describe(shapes[index]),
        "misses": f"{sum(figure < wanted for figure in figures.values())}/{len(figures)}",
    }


def gaps_in(who: str, outcomes: Outcomes, shapes: list[Facts]) -> Iterator[list[str]]:
    for call, cases in outcomes.items():
        for key in ("error", "skipped"):
            if missing := [i for i in cases if key in cases[i]]:
                first = missing[0]
                cause = cases[first].get("error", "too slow on a smaller shape")
                shape = "" if first == WHOLE_CALL else describe(shapes[first])
                yield [who, call, cause, shape, str(len(missing))]


def summarise(times: Facts) -> Facts:
    shapes, calls, named, compiled_leads = times["shapes"], {}, [], []
    for call, outcomes in times["cumatrix"].items():
        ours = {i: case for i, case in outcomes.items() if "time" in case}
        eager, compiled = (
            {i: case["time"] for i, case in times[who].get(call, {}).items() if "time" in case}
            for who in PEERS
        )
        peer = eager | {i: min(took, eager.get(i, took)) for i, took in compiled.items()}
        is_sampler = not any("limit" in case for case in ours.values())
        shares = shares_of(ours, shapes, times["options"]["megabytes"] / 8)
        leads = {i: took / ours[i]["time"] for i, took in peer.items()}
        compiled_leads += [leads[i] for i in compiled]
        calls[call] = {
            "is_sampler": is_sampler,
            "share": worst_of(shares, LEAST_SAMPLER_SHARE if is_sampler else LEAST_SHARE, shapes),
            "lead": worst_of(leads, LEAST_LEAD, shapes),
        }
        named += [
            case | {"call": call, "shape": describe(shapes[i]), "PyTorch": peer.get(i)}
            for i, case in ours.items()
            if shapes[i]["kind"] == "named"
        ]
    gaps = [gap for who in ("cumatrix", *PEERS) for gap in gaps_in(who, times[who], shapes)]
    return {
        "seed": times["options"]["seed"],
        "rates": times["rates"],
        "calls": calls,
        "named": named,
        "gaps": gaps,
        "compiled": sorted(compiled_leads),
    }


def worst_table(summary: Facts, length: int | None) -> str:
    def margin(call: str) -> float:
        cases = filter(None, (summary["calls"][call][key] for key in ("share", "lead")))
        return float(min((case["figure"] / case["wanted"] for case in cases), default=0))

    def cells(case: Facts | None, style: str) -> list[str]:
        return [format(case["figure"], style), case["shape"], case["misses"]] if case else [""] * 3

    rows = []
    for call in sorted(summary["calls"], key=margin)[:length]:
        facts = summary["calls"][call]
        name = call + (", a sampler" if facts["is_sampler"] else "")
        rows.append([name, *cells(facts["share"], ".0%"), *cells(facts["lead"], ".2f")])
    read, write, copy = (summary["rates"][key] / 1e6 for key in ("read", "write", "copy"))
    return table(
        f"The worst cases of seed {summary['seed']} on DEVICE, which reads {read:.2f},"
        f" writes {write:.2f} and copies {copy:.2f} TB/s:",
        ["call", "share", "at", "misses", "times PyTorch", "at", "misses"],
        rows,
    )


def counts_table(summary: Facts) -> str:
    def misses(key: str) -> str:
        counts = [facts[key]["misses"] for facts in summary["calls"].values() if facts[key]]
        missed, total = (sum(int(count.split("/")[n]) for count in counts) for n in (0, 1))
        return f"{missed:,} of {total:,}"

    rows = [
        ["under their share", misses("share")],
        [f"under {LEAST_LEAD}x PyTorch", misses("lead")],
    ]
    if leads := summary.get("compiled"):
        behind = sum(lead < LEAST_LEAD for lead in leads)
        rows.append(["the same, of those that were also compiled", f"{behind} of {len(leads)}"])
        rows.append(["the geometric mean of their speeds", f"{geometric_mean(leads):.2f}x"])
    return table("Over all calls and shapes:", ["cases", "result"], rows)


def tables(summary: Facts, length: int | None = CALLS_ON_PAGE) -> Iterator[str]:
    yield worst_table(summary, length)
    yield counts_table(summary)
    rows = (
        [
            case["call"],
            case["shape"],
            number(case["time"]),
            ratio(case.get("limit"), case["time"], ".0%"),
            ratio(case["PyTorch"], case["time"]),
        ]
        for case in summary["named"]
    )
    header = ["call", "shape", "time", "of the limit", "times PyTorch"]
    yield table("The cases that every run has:", header, rows, 2)
    if gaps := [gap for gap in summary["gaps"] if length is None or gap[0] == "cumatrix"]:
        yield table("These were not timed:", ["who", "call", "why", "first at", "cases"], gaps, 4)


def targets(summary: Facts) -> Iterator[Target]:
    def cases(key: str, *kinds: bool) -> dict[str, float]:
        return {
            f"{call}, {facts[key]['shape']}": facts[key]["figure"]
            for call, facts in summary["calls"].items()
            if facts[key] and facts["is_sampler"] in kinds
        }

    leads, shares, rates = cases("lead", False, True), cases("share", False), cases("share", True)
    yield from worst("any shape against PyTorch", Unit.TIMES, LEAST_LEAD, leads)
    yield from worst("any large shape, of the limit", Unit.SHARE, LEAST_SHARE, shares)
    yield from worst("samplers, of their best rate", Unit.SHARE, LEAST_SAMPLER_SHARE, rates)


def measure(setup: Setup) -> Facts:
    return summarise(time_all(setup.bin_dir, Options()))


PARTS = (Part("shapes-gpu", "gpu", measure, tables, targets),)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add, usual = parser.add_argument, Options()
    add("--bin", type=Path, required=True, help="the folder with cumatrix-bench-shapes")
    add("--seed", type=int, required=True)
    add("--count", type=int, default=usual.count, help="how many shapes to draw")
    add("--calls", default="", metavar="REGEX", help="run only the calls that it matches")
    add("--megabytes", type=float, default=usual.megabytes, help="the size of the largest shapes")
    add(
        "--allowance",
        type=float,
        default=usual.allowance,
        help="the seconds for a call on one kind of shape, past which it skips the larger ones",
    )
    add("--no-peer", action="store_true", help="leave PyTorch out")
    add("--cpu", action="store_true", help="try the benchmark without a GPU")
    add("--json", type=Path, metavar="FILE", help="write every time to this file")
    arguments = vars(parser.parse_args())
    bin_dir, json_path = arguments.pop("bin"), arguments.pop("json")
    options = Options(**arguments)
    try:
        times = time_all(bin_dir, options)
    except NotMeasured as cause:
        sys.exit(f"Nothing was measured: {cause}")
    if json_path:
        json_path.write_text(json.dumps(times) + "\n")
    summary = summarise(times)
    for text in tables(summary, length=None):
        print(text.replace("DEVICE", "the CPU" if options.cpu else "the GPU"), end="\n\n")
    for target in targets(summary):
        wanted, measured = map(target.unit.value.format, (target.wanted, target.measured))
        print(f"{target.name}: {measured} for {target.case}, and the target is {wanted}")
    print(", ".join(f"{who} took {took:.0f} s" for who, took in times["seconds"].items()))


if __name__ == "__main__":
    main()
