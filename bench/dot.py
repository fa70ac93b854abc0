"""The dot products, beside cuBLAS and OpenBLAS."""

from collections.abc import Iterator

from measure import Times
from report import Device, Part, Target, Unit, leads_over, number, ratio, table, worst

Wanted = dict[tuple[str, str], float]  # Shares, by the call and the kind of values.


def part(device: Device, program: str, title: str, peer: str, wanted: Wanted) -> Part:
    def tables(works: Times) -> Iterator[str]:
        rows = []
        for data, times in works.items():
            rows.append([data, number(times["BLAS"])])
            for who in ("VecVec", "ExactDot"):
                rows[-1] += [number(times[who]), ratio(times["BLAS"], times[who], ".0%")]
            rows[-1].append(number(times["ExactSum"]))
        header = ["values", peer, "`VecVec`", "speed", "`ExactDot`", "speed", "`ExactSum`"]
        yield table(title, header, rows)

    def targets(works: Times) -> Iterator[Target]:
        for (who, values), share in wanted.items():
            shares = leads_over("BLAS", works, values, who)
            yield from worst(f"`{who}` of {values} values, of {peer}", Unit.SHARE, share, shares)

    return Part(
        f"dot-{device}",
        device,
        lambda setup: setup.times(f"{device} dot", program),
        tables,
        targets,
    )


PARTS = (
    part(
        "gpu",
        "cumatrix-bench",
        "2^28 values on DEVICE:",
        "cuBLAS",
        {("ExactDot", "normal"): 0.8, ("ExactDot", "wide"): 0.6, ("VecVec", "normal"): 0.97},
    ),
    part(
        "cpu",
        "cumatrix-bench-blas",
        "2^26 values on DEVICE:",
        "OpenBLAS",
        {("ExactDot", "normal"): 1 / 3},
    ),
)
