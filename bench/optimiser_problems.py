"""NIST's certified fits and three engineering designs, as command lines of pso-minimize."""

import math
import re
from dataclasses import dataclass
from pathlib import Path

NIST_MODELS = {
    "Bennett5": "b1 * (b2 + x)^(-1 / b3)",
    "BoxBOD": "b1 * (1 - exp(-b2 * x))",
    "Chwirut2": "exp(-b1 * x) / (b2 + b3 * x)",
    "Eckerle4": "b1 / b2 * exp(-0.5 * ((x - b3) / b2)^2)",
    "Kirby2": "(b1 + b2 * x + b3 * x^2) / (1 + b4 * x + b5 * x^2)",
    "Lanczos3": "b1 * exp(-b2 * x) + b3 * exp(-b4 * x) + b5 * exp(-b6 * x)",
    "MGH09": "b1 * (x^2 + x * b2) / (x^2 + x * b3 + b4)",
    "MGH10": "b1 * exp(b2 / (x + b3))",
    "MGH17": "b1 + b2 * exp(-x * b4) + b3 * exp(-x * b5)",
    "Misra1a": "b1 * (1 - exp(-b2 * x))",
    "Rat43": "b1 / (1 + exp(b2 - b3 * x))^(1 / b4)",
    "Thurber": "(b1 + b2 * x + b3 * x^2 + b4 * x^3) / (1 + b5 * x + b6 * x^2 + b7 * x^3)",
}


@dataclass
class CertifiedFit:
    options: list[str]
    certified: list[float]

    def digits_of(self, found: list[float]) -> float:
        """The fewest that any parameter shares with its certified value, which has 11."""
        error = max(abs(a / b - 1) for a, b in zip(found, self.certified, strict=True))
        return -math.log10(max(error, 1e-11))


def certified_fit(source: Path, folder: Path) -> CertifiedFit:
    """Each parameter is bounded by 0 and ten times its second start. The data goes in `folder`."""
    text = source.read_text()
    rows = re.findall(r"^ *(b\d) *= *\S+ +(\S+) +(\S+)", text, re.MULTILINE)
    table = folder / f"{source.stem}.csv"
    table.write_text(text.rpartition("Data:")[2].strip() + "\n")
    ranges = ((name, sorted((0, 10 * float(start)))) for name, start, _ in rows)
    options = [
        f"--formula=sum((y - ({NIST_MODELS[source.stem]}))^2)",
        f"--data={table}",
        "--variables=" + ",".join(f"{name}={low}:{high}" for name, (low, high) in ranges),
    ]
    return CertifiedFit(options, [float(certified) for _, _, certified in rows])


# The best value that is known, and the problem. They are as Coello (2000) states them.
DESIGNS = {
    "pressure vessel": (
        6059.714335048436,
        [
            "--formula=s = a / 16; h = b / 16; "
            "0.6224 * s * r * l + 1.7781 * h * r^2 + 3.1661 * s^2 * l + 19.84 * s^2 * r",
            "--variables=a=1:99,b=1:99,r=10:200,l=10:200",
            "--integers=a,b",
            "--constraints=s >= 0.0193 * r; h >= 0.00954 * r; "
            "pi * r^2 * l + 4 / 3 * pi * r^3 >= 1296000",
        ],
    ),
    "welded beam": (
        1.724852308597366,
        [
            "--formula=1.10471 * h^2 * l + 0.04811 * t * b * (14 + l)",
            "--variables=h=0.1:2,l=0.1:10,t=0.1:10,b=0.1:2",
            "--constraints=r = sqrt(l^2 / 4 + ((h + t) / 2)^2); direct = 6000 / (sqrt(2) * h * l); "
            "j = 2 * sqrt(2) * h * l * (l^2 / 12 + ((h + t) / 2)^2); "
            "twist = 6000 * (14 + l / 2) * r / j; "
            "sqrt(direct^2 + direct * twist * l / r + twist^2) <= 13600; "
            "504000 / (b * t^2) <= 30000; h <= b; h >= 0.125; "
            "0.10471 * h^2 + 0.04811 * t * b * (14 + l) <= 5; 2.1952 / (t^3 * b) <= 0.25; "
            "4.013 * 30e6 * t * b^3 / 6 / 196 * (1 - t / 28 * sqrt(30 / 48)) >= 6000",
        ],
    ),
    "tension spring": (
        0.012665232788319,
        [
            "--formula=(n + 2) * coil * wire^2",
            "--variables=wire=0.05:2,coil=0.25:1.3,n=2:15",
            "--constraints=coil^3 * n / (71785 * wire^4) >= 1; "
            "(4 * coil^2 - wire * coil) / (12566 * (coil * wire^3 - wire^4)) "
            "+ 1 / (5108 * wire^2) <= 1; 140.45 * wire / (coil^2 * n) >= 1; wire + coil <= 1.5",
        ],
    ),
}
