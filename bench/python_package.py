"""The Python package, beside C++, NumPy and kaldi_native_io."""

from collections.abc import Iterator
from functools import partial

from measure import Setup, Times, run_script
from report import Part, Target, Unit, leads_over, number, ratio, table, worst, worst_and_mean

Groups = dict[str, Times]


def measure(device: str, setup: Setup) -> Groups:
    groups: Groups = run_script("python_timings.py", device)
    plain = f"^{device}/(uniform|normal) (float|double)/tausworthe/"
    for work, times in setup.groups(plain)[device].items():
        groups["fills"][work]["C++"] = times["tausworthe"]
    return groups


def call_table(calls: Times) -> str:
    header = list(next(iter(calls.values())))
    rows = ([work, *map(number, times.values())] for work, times in calls.items())
    return table("A call with `out=` on 8 elements, on DEVICE:", ["call", *header], rows)


def comparison(title: str, works: Times, *others: str) -> str:
    def cells(times: dict[str, float]) -> Iterator[str]:
        yield number(times["cumatrix"])
        for other in others:
            yield from (number(times.get(other)), ratio(times.get(other), times["cumatrix"]))

    header = [cell for other in others for cell in (other, "times as fast")]
    rows = ([work, *cells(times)] for work, times in works.items())
    return table(title, ["work", "Python", *header], rows)


def cpu_tables(groups: Groups) -> Iterator[str]:
    yield call_table(groups["calls"])
    yield comparison("Fills on one thread:", groups["fills"], "C++", "NumPy")
    yield comparison("Reading an archive:", groups["archives"], "kaldi_native_io")
    rows = ([f"`{code}`", number(times["cumatrix"])] for code, times in groups["imports"].items())
    yield table("The package imports NumPy when a call first needs it:", ["import", "time"], rows)


def gpu_tables(groups: Groups) -> Iterator[str]:
    yield call_table(groups["calls"])
    yield comparison("Fills of a PyTorch tensor:", groups["fills"], "C++")


def shared_targets(groups: Groups, kind: str, who: str, most: float) -> Iterator[Target]:
    costs = {work: times[who] for work, times in groups["calls"].items()}
    formula = {"": costs.pop("evaluate")}
    yield from worst(f"a fill from Python, {kind}, us", Unit.COST, most, costs)
    yield from worst(f"a formula from Python, {kind}, us", Unit.COST, most, formula)
    shares = leads_over("C++", groups["fills"])
    yield from worst(f"large fills from Python, {kind}, of C++", Unit.SHARE, 0.98, shares)


def cpu_targets(groups: Groups) -> Iterator[Target]:
    yield from shared_targets(groups, "on NumPy", "cumatrix", 2)
    leads = leads_over("NumPy", groups["fills"])
    yield from worst_and_mean("fills against NumPy", Unit.TIMES, 3, 3, leads)
    for work, lead in leads_over("kaldi_native_io", groups["archives"]).items():
        wanted = 5 if work == "text" else 1
        yield Target("an archive against kaldi_native_io", Unit.TIMES, wanted, lead, work)
    took = groups["imports"]["import cumatrix"]["cumatrix"] / 1e3
    yield Target("importing the package, ms", Unit.COST, 100, took)


def gpu_targets(groups: Groups) -> Iterator[Target]:
    return shared_targets(groups, "on a CUDA tensor", "PyTorch", 8)


PARTS = (
    Part("python-gpu", "gpu", partial(measure, "gpu"), gpu_tables, gpu_targets),
    Part("python-cpu", "cpu", partial(measure, "cpu"), cpu_tables, cpu_targets),
)
