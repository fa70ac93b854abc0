import itertools
import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special

from cumatrix import RBM

pytestmark = pytest.mark.filterwarnings("ignore:the model is no better")
STATES = np.array(list(itertools.product([0.0, 1.0], repeat=6)))


@pytest.fixture(scope="module")
def rows():
    rng = np.random.default_rng(0)
    patterns = np.array([[1, 1, 1, 0, 0, 0], [0, 0, 1, 1, 1, 0]])
    return np.float32(patterns[rng.integers(2, size=400)] ^ (rng.random((400, 6)) < 0.1))


@pytest.fixture(scope="module")
def rbm(rows):
    return RBM(5, n_iter=300, learning_rate=0.2, random_state=1).fit(rows)


def log_chances(rbm):
    inputs = STATES @ rbm.components_.T + rbm.intercept_hidden_
    return special.log_softmax(STATES @ rbm.intercept_visible_ + np.logaddexp(0, inputs).sum(1))


@pytest.mark.filterwarnings("ignore:Estimator RBM does not inherit", "ignore:Skipping check")
def test_it_passes_scikit_learns_checks():
    checks = pytest.importorskip("sklearn.utils.estimator_checks")
    results = checks.check_estimator(RBM(n_iter=10))
    assert sum(result["status"] == "passed" for result in results) > 40


def test_features_and_scores_follow_the_energy(kind, rbm):
    features, scores = rbm.transform(kind.put(STATES)), rbm.score_samples(kind.put(STATES))
    assert kind.owns(features)
    expected = special.expit(STATES @ rbm.components_.T + rbm.intercept_hidden_)
    assert_allclose(kind.get(features), expected, atol=1e-6)
    assert_allclose(kind.get(scores), log_chances(rbm), atol=1e-5)


def test_it_learns_more_than_independent_units_on_any_device(kind, rows):
    fitted = RBM(5, n_iter=300, learning_rate=0.2, random_state=1, device=kind.device)
    fitted.fit(kind.put(rows))
    means = rows.mean(0)
    independent = -(special.entr(means) + special.entr(1 - means)).sum()
    assert fitted.score_samples(rows).mean() > independent + 0.5
    assert kind.owns(fitted.sample(3, sweeps=5))


def test_samples_have_the_models_frequencies(rbm):
    samples = rbm.sample(4000, sweeps=200, random_state=2)
    seen = np.bincount((samples @ 2 ** np.arange(5, -1, -1)).astype(int), minlength=64) / 4000
    assert np.abs(seen - np.exp(log_chances(rbm))).max() < 0.025
    held = rbm.sample(start=STATES, clamp=[1, 1, 0, 0, 0, 0], sweeps=5)
    assert_array_equal(held[:, :2], STATES[:, :2])


def test_gaussian_scores_are_a_density_in_the_datas_units():
    data = np.random.default_rng(3).normal(100, 20, (300, 1))
    rbm, grid = RBM(4, n_iter=20, random_state=0).fit(data), np.linspace(-100, 300, 2001)
    assert rbm.visible_ == "gaussian"
    assert abs(np.trapezoid(np.exp(rbm.score_samples(grid[:, None])), grid) - 1) < 1e-3


def test_the_tool_trains_the_same_model_and_each_opens_the_others(tool, tmp_path, rows, rbm):
    np.save(tmp_path / "rows.npy", rows)
    options = ["--hidden=5", "--epochs=300", "--learn-rate=0.2", "--seed=1", "--use-gpu=no"]
    tool("rbm-train", *options, tmp_path / "rows.npy", tmp_path / "tool.rbm")
    rbm.save(tmp_path / "own.rbm")
    assert (tmp_path / "own.rbm").read_bytes() == (tmp_path / "tool.rbm").read_bytes()
    for other in (RBM.load(tmp_path / "tool.rbm"), pickle.loads(pickle.dumps(rbm))):
        assert_array_equal(other.transform(rows), rbm.transform(rows))


def test_noise_is_no_better_than_independent_units():
    with pytest.warns(RuntimeWarning, match="no better than independent"):
        RBM(4, n_iter=5, random_state=0).fit(np.random.default_rng(0).random((2000, 8)) < 0.5)


def test_a_table_of_text_comes_back_as_text(kind, tool, tmp_path):
    pets = np.array([["cat", "indoors", "1"], ["horse, old", "field", "2"]])
    table = pd.DataFrame(pets[np.arange(300) % 2], columns=["pet", "home", "meals"])
    weights = np.where(table.pet == "cat", 3, 1)
    rbm = RBM(4, n_iter=300, random_state=0, device=kind.device).fit(table, row_weights=weights)
    samples = rbm.sample(2000, sweeps=50, random_state=1)
    shares = [(samples == pet).all(1).mean() for pet in pets]
    assert_allclose(shares, [0.75, 0.25], atol=0.06)
    assert_allclose(np.exp(rbm.score_samples(pets)), shares, atol=0.04)
    rbm.save(tmp_path / "m")
    table.to_csv(tmp_path / "pets.csv", index=False)
    tool("rbm-transform", "--use-gpu=no", tmp_path / "m", tmp_path / "pets.csv", tmp_path / "h.npy")
    assert_array_equal(np.load(tmp_path / "h.npy"), rbm.transform(table[["meals", "pet", "home"]]))
    with pytest.raises(ValueError, match="column 0 of X has the new category 'dog'"):
        rbm.transform([["dog", "field", "1"]])


def test_named_columns_are_matched_by_name(tmp_path, rows):
    table = pd.DataFrame(rows, columns=list("abcdef"))
    RBM(3, n_iter=2).fit(table).save(tmp_path / "named.rbm")
    rbm = RBM.load(tmp_path / "named.rbm")
    assert_array_equal(rbm.transform(table[list("fedcba")]), rbm.transform(rows))
    with pytest.raises(ValueError, match="'a', 'z'"):
        rbm.transform(table.rename(columns={"a": "z"}))


def test_bad_data_and_settings_name_their_fault(rows, rbm):
    for call, message in (
        (lambda: rbm.transform(2 * rows), "0 to 1"),
        (lambda: rbm.score_samples(2 * rows), "0 to 1"),
        (lambda: RBM(method="sgd").fit(rows), "cd, pcd or pt"),
        (lambda: RBM(learning_rate=1e9).fit(rows), "diverge"),
        (lambda: RBM().transform(rows), "not fitted"),
    ):
        with pytest.raises(ValueError, match=message):
            call()


def test_it_sits_in_a_pipeline_that_gives_dataframes():
    pipeline, scalers = map(pytest.importorskip, ("sklearn.pipeline", "sklearn.preprocessing"))
    for seed in range(5):
        table = pd.DataFrame(np.random.default_rng(seed).normal(size=(20, 3)), index=range(5, 25))
        steps = pipeline.make_pipeline(scalers.MinMaxScaler(), RBM(2, n_iter=1))
        features = steps.set_output(transform="pandas").fit_transform(table)
        assert (list(features), features.index[0]) == (["rbm0", "rbm1"], 5)
        assert steps[-1].visible_ == "bernoulli"
