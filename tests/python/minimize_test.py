"""Minimising callables and formulas, with constraints and integers."""

import json
import math
import multiprocessing
import os
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, sparse
from scipy.optimize import Bounds, LinearConstraint, NonlinearConstraint

from cumatrix import minimize

each_method = pytest.mark.parametrize("method", ["auto", "cma", "swarm"])
# Python 3.12 warns of a fork once any library has started a thread.
forks = pytest.mark.filterwarnings("ignore:.*fork")


def plain(result):
    return result | {"x": result.x.tolist()}


def test_the_swarm_finds_rosenbrocks_minimum_within_its_budget():
    calls = []

    def counted(x, shift):
        calls.append(x)
        return optimize.rosen(x - shift)

    run = {"args": (0.5,), "x0": [0, 0], "seed": 1, "evaluations": 20_010, "method": "swarm"}
    found = minimize(counted, optimize.Bounds(-3, 3), **run)
    assert_allclose(found.x, [1.5, 1.5], atol=1e-2)
    assert found.fun == found["fun"] == optimize.rosen(found.x - 0.5)
    assert (found.nfev, len(calls), found.nit, found.success) == (20_000, 20_000, 499, True)
    assert calls[0].tolist() == [0, 0]
    assert np.abs(calls).max() <= 3


@each_method
def test_a_population_comes_on_the_device_and_gives_the_same_run(kind, method):
    def of_all(points):
        assert kind.owns(points)
        return abs(points[:, 0] - 1) + abs(points[:, 1])

    shared = {"bounds": [(-5, 5)] * 2, "seed": 2, "iterations": 30, "method": method}
    found = minimize(of_all, vectorized=True, device=kind.device, **shared)
    expected = minimize(lambda x: abs(x[0] - 1) + abs(x[1]), **shared)
    assert kind.owns(found.x)
    assert (kind.get(found.x).tolist(), found.fun) == (expected.x.tolist(), expected.fun)


def test_a_built_in_function_gives_the_tools_run(kind, tool):
    options = ["--function=rastrigin", "--dim=4", "--lower=-5", "--upper=5", "--iterations=50"]
    printed = json.loads(tool("pso-minimize", *options, "--seed=3", "--use-gpu=no", "--json"))
    found = minimize("rastrigin", [(-5, 5)] * 4, seed=3, iterations=50, device=kind.device)
    assert kind.get(found.x).tolist() == printed["best_position"]


def test_a_seed_keeps_the_swarms_values():
    found = minimize(lambda x: abs(x[0] - 1) + abs(x[1]), [(-5, 5)] * 2, seed=2, iterations=30)
    assert found.x.tolist() == [1.0011555060397763, -0.003090452351520821]


@pytest.mark.parametrize(
    ("options", "method"),
    [
        ({}, "auto"),
        ({"method": "cma"}, "cma"),
        ({"particles": 40}, "swarm"),
        ({"swarms": 1}, "swarm"),
        ({"topology": "ring"}, "swarm"),
        ({"wall": "damp"}, "swarm"),
        ({"iterations": 5}, "swarm"),
        ({"iterations": 5, "runs": 2}, "auto"),
    ],
)
def test_the_options_choose_the_method(options, method):
    assert minimize("sphere", [(-1, 2)] * 2, evaluations=200, **options).method == method


def test_a_batch_has_the_population_of_each_run_and_may_be_kept_or_changed():
    batches = []

    def of_all(points):
        batches.append((points, points + 1))
        points += 1
        return points[:, 0]

    run = {"method": "cma", "runs": 3, "population": 7, "iterations": 4, "dtype": "float32"}
    found = minimize(of_all, [(0, 1)] * 2, vectorized=True, seed=1, **run)
    assert (batches[-1][0].shape, batches[-1][0].dtype) == ((21, 2), np.float32)
    assert all(np.array_equal(*pair) for pair in batches)
    assert found.fun == found.x[0] + 1


def test_the_default_reaches_rosenbrocks_minimum_and_says_so():
    found = minimize(optimize.rosen, [(-3, 3)] * 3, seed=1, evaluations=6000)
    assert_allclose(found.x, 1, atol=1e-6)
    assert (found.success, found.converged, found.feasible) == (True, True, True)
    assert found.starts >= found.agreeing_starts >= 2


GROWTH = "sum((y - b1*(1 - exp(-b2*x)))^2)"


@pytest.fixture
def growth():
    x = np.arange(1, 15)
    y = 240 * (1 - np.exp(-0.2 * x)) + np.random.default_rng(0).normal(size=len(x))
    return pd.DataFrame({"x": x, "y": y, "note": "text", 7: None})


def test_a_formulas_fit_is_scipys_and_the_tools(growth, tool, tmp_path):
    bounds = {"b2": (0, 2), "b1": (0, 1000)}
    found = minimize(GROWTH, bounds, data=growth, seed=1, plot=tmp_path / "fit.svg")
    expected, _ = optimize.curve_fit(
        lambda x, b2, b1: b1 * (1 - np.exp(-b2 * x)), growth.x, growth.y, (0.3, 200)
    )
    assert_allclose(found.x, expected, rtol=1e-6)
    growth[["x", "y"]].to_csv(tmp_path / "growth.csv", index=False)
    files = f"--data={tmp_path}/growth.csv", f"--plot={tmp_path}/tool.svg"
    words = f"--formula={GROWTH}", "--variables=b2=0:2,b1=0:1000", "--seed=1", "--use-gpu=no"
    printed = json.loads(tool("pso-minimize", *words, *files, "--json"))
    assert found.x.tolist() == printed["best_position"]
    assert ElementTree.parse(tmp_path / "fit.svg").getroot().tag.endswith("svg")
    assert (tmp_path / "fit.svg").read_text() == (tmp_path / "tool.svg").read_text()


def test_data_may_be_any_kind_of_array_or_a_number(kind):
    data = {
        "y": kind.put(np.array([1, 9, 2, 9, 100, 9], np.float32))[::2],
        "counts": [True, True, False],
        "shift": 10,
        "gaps": object(),
    }
    run = {"data": data, "variables": ["mean_"], "seed": 1, "evaluations": 500}
    found = minimize("gaps = counts * (y + shift - mean_); sum(gaps^2)", Bounds(0, 99), **run)
    assert kind.owns(found.x)
    assert_allclose(kind.get(found.x), [11.5])


def test_a_lone_variable_is_a_formula_and_x0_may_name_it():
    found = minimize("b", {"b": (2, 3)}, x0={"b": 2.25}, particles=1, iterations=0)
    assert found.fun == 2.25


def test_a_plot_that_cannot_be_made_fails_before_the_run(growth, tmp_path):
    run = {"bounds": {"b1": (0, 9), "b2": (0, 9)}, "callback": lambda so_far: 1 / 0}
    plot = tmp_path / "fit.svg"
    plot.write_text("kept")
    with pytest.raises(ValueError, match="only a formula with data"):
        minimize(sum, plot=plot, **run)
    with pytest.raises(FileNotFoundError):
        minimize(GROWTH, data=growth, plot=tmp_path / "absent" / "fit.svg", **run)
    with pytest.raises(ZeroDivisionError):
        minimize(GROWTH, data=growth, plot=plot, **run)
    assert plot.read_text() == "kept"


SIDES = np.array([[1, -2], [-1, -2], [-1, 2]])


@pytest.mark.parametrize(
    "constraints",
    [
        "a - 2*b >= -2; a + 2*b <= 6; a - 2*b <= 2",
        ["a + 2*b <= 6;", "a - 2*b >= -2  # It binds.", "a - 2*b <= 2"],
        LinearConstraint(SIDES, [-2, -6, -2]),
        LinearConstraint(sparse.csr_array(-SIDES), ub=[2, 6, 2]),
        NonlinearConstraint(lambda x: x[0] - 2 * x[1], -2, 2),
        NonlinearConstraint(lambda x: [2 * x[1] - x[0], x[0]], [2, -np.inf], [2, np.inf]),
        {"type": "ineq", "fun": lambda x, room: SIDES @ x + room, "args": ([2, 6, 2],)},
        ({"type": "eq", "fun": lambda x: 2 * x[1] - x[0] - 2}, "a <= 4"),
        [Bounds([1.4, -np.inf], [np.inf, 1.7]), Bounds(-9, 9)],
    ],
)
def test_each_form_of_constraint_gives_the_answer_of_scipys_tutorial(constraints):
    run = {"constraints": constraints, "seed": 1, "evaluations": 1500}
    found = minimize(lambda x: (x[0] - 1) ** 2 + (x[1] - 2.5) ** 2, dict(a=(0, 5), b=(0, 5)), **run)
    assert_allclose(found.x, [1.4, 1.7], atol=1e-5)
    assert (found.success, found.feasible, found.constr_violation) == (True, True, 0)


def test_hock_and_schittkowskis_problem_71_takes_one_call_for_each_point():
    points, asked = [], []

    def cost(x):
        return x[0] * x[3] * x[:3].sum() + x[2]

    def both(x):
        asked.append(x.tolist())
        return x.prod(), x @ x

    limits = NonlinearConstraint(both, [25, 40], [np.inf, 40])
    run = {"bounds": [(1, 5)] * 4, "constraints": limits}
    found = minimize(
        lambda x: points.append(x.tolist()) or cost(x), seed=1, evaluations=3000, **run
    )
    assert asked == points
    assert_allclose(found.x, [1, 4.743, 3.82115, 1.379408], atol=1e-4)
    assert found.fun == pytest.approx(17.0140173)


@each_method
def test_no_feasible_point_is_no_success(method):
    run = {"constraints": "sum(x) >= 3", "method": method, "seed": 1, "evaluations": 2000}
    found = minimize(sum, [(0, 1)] * 2, **run)
    assert (found.success, found.status, found.feasible) == (False, 1, False)
    assert found.constr_violation == pytest.approx(1, abs=1e-3)
    assert found.message.startswith("No feasible point was found")
    assert minimize(sum, [(0, 1)] * 2, constraint_tolerance=1.5, **run).success


@each_method
@pytest.mark.parametrize("integrality", [True, [1, 1], ["m", "n"]])
def test_integers_give_milps_answer(method, integrality):
    gains, limits = np.array([-1, -3]), LinearConstraint([[-1, 1], [3, 2], [2, 3]], ub=[1, 12, 12])

    def cost(x):
        assert (x == x.round()).all()
        return gains @ x

    run = {"constraints": limits, "integrality": integrality, "method": method, "seed": 1}
    found = minimize(cost, {"m": (0, 9.5), "n": (-0.5, 9)}, evaluations=400, **run)
    assert found.x.tolist() == optimize.milp(gains, constraints=limits, integrality=1).x.tolist()


@pytest.mark.parametrize("integrality", [[False, True], ["n"], "n"])
def test_only_the_chosen_variables_are_whole(integrality):
    run = {"integrality": integrality, "seed": 1, "evaluations": 1000}
    found = minimize("(a - 0.3)^2 + (n - 2.6)^2", {"a": (-5, 5), "n": (-5, 5)}, **run)
    assert found.x.tolist() == [pytest.approx(0.3), 3]


def rosenbrock_outside(x, process):
    assert os.getpid() != process
    return optimize.rosen(x)


@forks
def test_any_workers_give_the_same_run():
    run = {"bounds": [(-2, 2)] * 3, "seed": 1, "evaluations": 200}
    expected = plain(minimize(optimize.rosen, **run))
    with ThreadPoolExecutor(2) as threads:
        assert plain(minimize(optimize.rosen, workers=threads.map, **run)) == expected
    with multiprocessing.Pool(2) as pool:
        for workers in (3, -1, pool.map):
            found = minimize(rosenbrock_outside, args=os.getpid(), workers=workers, **run)
            assert plain(found) == expected
    assert not multiprocessing.active_children()


@each_method
def test_a_run_that_is_stopped_goes_on_from_its_checkpoint(tmp_path, method):
    run = {"fun": optimize.rosen, "bounds": [(-2, 2)] * 3, "evaluations": 1000}
    run["constraints"] = NonlinearConstraint(sum, -np.inf, 2)
    saved = {"checkpoint": tmp_path / "run"}
    part = minimize(**run, **saved, method=method, callback=lambda so_far: so_far.nit == 9)
    assert (part.nit, part.success) == (9, False)
    assert plain(minimize(**run, **saved)) == plain(minimize(**run, method=method, seed=part.seed))


@forks
@pytest.mark.parametrize(
    ("fun", "options", "error", "message"),
    [
        (lambda x: 1 / 0, {}, ZeroDivisionError, "division"),
        (lambda x: None, {}, TypeError, "None"),
        (lambda x: np.nan, {}, ValueError, "finite"),
        (lambda x: x, {"vectorized": True}, ValueError, "one number for each point"),
        (sum, {"bounds": [(0, None)]}, ValueError, "finite"),
        (sum, {"bounds": [0, 1]}, ValueError, "for each dimension"),
        (sum, {"x0": [5, 0]}, ValueError, "whose bounds are 0 to 1"),
        (sum, {"topology": "star"}, ValueError, "ring"),
        (sum, {"particles": "many"}, TypeError, "particles"),
        (5, {}, TypeError, "fun must be callable"),
        ("rastrign", {}, ValueError, "rastrigin"),
        ("sum(x", {}, ValueError, "formula"),
        (sum, {"method": "simplex"}, ValueError, "cma"),
        (sum, {"method": "cma", "wall": "zero"}, ValueError, "go with the method swarm"),
        (sum, {"runs": 2, "particles": 9}, ValueError, "not with a swarm"),
        ("sum(x)", {"args": (1,)}, ValueError, "args go with a callable"),
        (sum, {"data": {"y": 1}}, ValueError, "data goes with a formula"),
        ("sum(x)", {"data": [1, 2]}, TypeError, "mapping or a DataFrame"),
        ("sum(x * y)", {"data": {"y": ["a", "b"]}}, TypeError, "'y' must hold numbers"),
        ("sum(x * y)", {"data": {"y": None}}, TypeError, "'y' is None"),
        ("sum(x * y)", {"data": {"y": np.eye(2)}}, ValueError, "'y' has the shape"),
        ("sum(x * y)", {"data": {"y": [1, np.nan]}}, ValueError, "row 2"),
        ("sum(x * hieght)", {"data": {"height": "unread"}}, ValueError, "height"),
        ("sum(x)", {"data": {"x": [1, 2]}}, ValueError, "both a variable and data"),
        (sum, {"bounds": {"a": (0, 1)}, "variables": ["a"]}, ValueError, "leave out variables"),
        (sum, {"bounds": {"a": 1}}, ValueError, "bounds of 'a'"),
        (sum, {"bounds": {0: (0, 1)}}, TypeError, "name must be text"),
        (sum, {"variables": "ab"}, TypeError, "list of names"),
        (sum, {"variables": ["a", "a"]}, ValueError, "two variables"),
        (sum, {"variables": ["a"]}, ValueError, "bounds for 2"),
        (sum, {"variables": ["a", "b"], "x0": {"a": 0}}, ValueError, "x0 has the keys"),
        (sum, {"integrality": [1, 0, 1]}, ValueError, "integrality has the shape"),
        (sum, {"integrality": ["n"]}, ValueError, "'n', which is not a variable"),
        (sum, {"integrality": {"n": False}}, TypeError, "not a mapping"),
        (sum, {"integrality": True, "bounds": [(0.2, 0.8)]}, ValueError, "no integer"),
        (sum, {"constraints": sum}, TypeError, "must be text, a dict"),
        (sum, {"constraints": ["x <= 1", {"fun": sum}]}, ValueError, r"type of constraints\[1\]"),
        (sum, {"constraints": {"type": "eq"}}, TypeError, "must be callable"),
        (sum, {"constraints": {"type": "eq", "fun": sum, "args": 1}}, TypeError, "a tuple"),
        (sum, {"constraints": {"type": "eq", "fun": lambda x: None}}, TypeError, "gave None"),
        (sum, {"constraints": {"type": "eq", "fun": lambda x: 1 / 0}}, ZeroDivisionError, "div"),
        (sum, {"constraints": NonlinearConstraint(sum, 1, 0)}, ValueError, "no number is within"),
        (sum, {"constraints": NonlinearConstraint(sum, [0, 0], 1)}, ValueError, "2 limits for 1"),
        (sum, {"constraints": NonlinearConstraint(sum, [0] * 2, [1] * 3)}, ValueError, "3 upper"),
        (sum, {"constraints": LinearConstraint([1, 1, 1], 0, 1)}, ValueError, "for 2 variables"),
        (sum, {"constraints": {"type": "eq", "fun": lambda x: 1j * x}}, TypeError, "complex"),
        (sum, {"constraint_tolerance": -1}, ValueError, "tolerance"),
        (sum, {"plot": "fit.png"}, ValueError, "SVG"),
        (sum, {"workers": 0}, ValueError, "workers must be"),
        (sum, {"workers": 2, "vectorized": True}, ValueError, "not vectorized"),
        (sum, {"workers": lambda f, points: [0]}, ValueError, "one number for each point"),
        (math.sqrt, {"workers": 2}, TypeError, "arrays"),
    ],
)
def test_a_bad_search_names_its_fault(fun, options, error, message):
    with pytest.raises(error, match=message):
        minimize(fun, **{"bounds": [(0, 1)] * 2, "iterations": 3} | options)
