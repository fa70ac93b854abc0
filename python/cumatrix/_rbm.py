from __future__ import annotations

import os
import warnings
from typing import Any, Literal, Self

import numpy as np

from . import _core
from ._arrays import HOST, ON_HOST, Site, numpy_array, site_of
from ._estimator import Estimator, column_names, rows_of
from ._files import Name, file_name
from ._generator import seed_from
from ._libraries import NUMPY, Array
from ._ranks import over_ranks, ranks_of
from ._symbols import alphabets_of, indexes_of, symbols_at, text_of

_Units = Literal["auto", "bernoulli", "spin", "categorical", "gaussian"]


class _Model:
    """The bytes of a model's file, and what is made from them when it is first needed."""

    def __init__(self, saved: bytes) -> None:
        self.saved = saved
        self.log_z: float | None = None
        self._placed: dict[tuple[int, int], _core.Rbm] = {}
        self.facts = self.at(HOST).facts
        for name in ("weights", "visible_bias", "hidden_bias"):
            self.facts[name].flags.writeable = False

    def at(self, place: tuple[int, int]) -> _core.Rbm:
        if place not in self._placed:
            self._placed[place] = _core.place_rbm(self.saved, place)
        return self._placed[place]


class RBM(Estimator):
    """A restricted Boltzmann machine, as a scikit-learn transformer. It does not need that package.

    >>> rows = np.repeat([[0, 0, 1, 1], [1, 1, 1, 0]], 50, axis=0)
    >>> RBM(n_components=8, n_iter=500, random_state=0).fit(rows).transform(rows).shape
    (100, 8)

    It trains as [the tool `rbm-train`](docs/rbm.md) does, and each opens the other's models. It
    works in float32. A DataFrame or an array of text is taken as categories.

    Args:
        n_components: The number of hidden units. By default there is one for each column, but at
            least 16 and at most 500.
        visible: The kind of visible unit: "bernoulli" for values from 0 to 1, "spin" for -1 and 1,
            "categorical" for text, one-hot columns or integer codes, or "gaussian". With "auto" it
            is chosen from the data.
        hidden: The kind of hidden unit: one of those, or "drelu". With "auto" it is "drelu" for
            categorical data, and otherwise "bernoulli".
        hidden_states: The number of states of each categorical hidden unit.
        method: "pcd" for persistent contrastive divergence, "cd" for contrastive divergence, or
            "pt" for parallel tempering. By default it is a "pcd" that also weighs separate modes,
            or "cd" with two real layers.
        optimizer: "adam" or "momentum". By default it is "adam", unless a method, a learning rate
            or a momentum is given.
        learning_rate: The initial rate, which falls linearly to 0. By default it suits the
            optimizer and the units.
        batch_size: The rows in each update, and the number of chains.
        n_iter: The number of epochs. By default they make 12,000 to 20,000 updates.
        gibbs_steps: The Gibbs sweeps for each update. By default there are 1 or 3.
        momentum: By default it is 0.5, or 0 for Adam.
        weight_decay: The L2 penalty on the weights. Biases do not decay.
        l1_penalty: Each weight is pulled towards 0 by this times the mean magnitude of its hidden
            unit's weights. By default it suits the size of the data.
        learn_variance: Whether Gaussian visible units learn their variance. By default they do if
            the data is standardised.
        keep_best: Whether to keep the averaged model that had the best held-out likelihood, instead
            of the last model.
        binarize: How Bernoulli units treat a value between 0 and 1: "sample" draws 0 or 1,
            "threshold" rounds it, and "none" leaves it.
        standardize: Whether the columns of Gaussian data are scaled to variance 1. The model
            records the scaling, so every method takes and returns data in its own units.
        validation_fraction: The fraction of the rows that is held out for `history_`, up to 2,000.
        random_state: A seed, which repeats a run on any device.
        device: Where to train and sample. By default that is where the data is, or else the CPU.
        checkpoint: A file that training is saved to, and resumes from if it exists.

    Attributes:
        visible_: The kind of the visible units.
        history_: The scores after each of up to 50 epochs, as dictionaries.
        n_iter_: The number of epochs that were run.
        seed_: The `random_state` that repeats the run.
    """

    __module__ = "cumatrix"  # Pickles name it, and must outlast this file.

    def __init__(
        self,
        n_components: int | None = None,
        *,
        visible: _Units = "auto",
        hidden: _Units | Literal["drelu"] = "auto",
        hidden_states: int = 4,
        method: Literal["pcd", "cd", "pt"] | None = None,
        optimizer: Literal["adam", "momentum"] | None = None,
        learning_rate: float | None = None,
        batch_size: int = 100,
        n_iter: int | None = None,
        gibbs_steps: int | None = None,
        momentum: float | None = None,
        weight_decay: float = 1e-4,
        l1_penalty: float | None = None,
        learn_variance: bool | None = None,
        keep_best: bool | None = None,
        binarize: Literal["sample", "threshold", "none"] = "sample",
        standardize: bool = True,
        validation_fraction: float = 0.05,
        random_state: Any = None,
        device: Any = None,
        checkpoint: Name | None = None,
    ) -> None:
        self.n_components = n_components
        self.visible = visible
        self.hidden = hidden
        self.hidden_states = hidden_states
        self.method = method
        self.optimizer = optimizer
        self.learning_rate = learning_rate
        self.batch_size = batch_size
        self.n_iter = n_iter
        self.gibbs_steps = gibbs_steps
        self.momentum = momentum
        self.weight_decay = weight_decay
        self.l1_penalty = l1_penalty
        self.learn_variance = learn_variance
        self.keep_best = keep_best
        self.binarize = binarize
        self.standardize = standardize
        self.validation_fraction = validation_fraction
        self.random_state = random_state
        self.device = device
        self.checkpoint = checkpoint

    @property
    def components_(self) -> Array:
        """The weights, with a row for each hidden unit. Like the biases, they are read-only."""
        return self._model.facts["weights"]

    @property
    def intercept_visible_(self) -> Array:
        """The biases of the visible units."""
        return self._model.facts["visible_bias"]

    @property
    def intercept_hidden_(self) -> Array:
        """The biases of the hidden units."""
        return self._model.facts["hidden_bias"]

    @over_ranks
    def fit(self, X: Any, y: object = None, *, row_weights: Any = None, comm: Any = None) -> Self:
        """Train a new model on the rows of X, and return this estimator.

        If the model ends no better than independent units, where `rbm-train` would fail, there is a
        RuntimeWarning.

        Args:
            X: One example in each row. The rows are copied to the host.
            y: It is ignored.
            row_weights: A weight for each row. Batches draw the rows in proportion to these.
            comm: An mpi4py communicator. Every rank gives all of X. They share each batch, and all
                get the model that one process would.
        """
        text = text_of(X)
        alphabets = [] if text is None else alphabets_of(text)
        own, rows = rows_of(X if text is None else indexes_of(text, alphabets), least=2)
        rows, settings = numpy_array(rows).astype(np.float32, copy=False), self.get_params()
        if self.n_iter is not None and self.n_iter < 1:
            raise ValueError(f"n_iter must be 1 or more, not {self.n_iter}")
        if self.n_components is None:
            settings["n_components"] = min(max(rows.shape[1], 16), 500)
        if self.random_state is not None:
            settings["random_state"] = seed_from(self.random_state)
        settings["checkpoint"] = self.checkpoint and os.fspath(self.checkpoint)
        settings["ranks"] = ranks_of(comm)
        place, lent = self._site_or(own).place(), ON_HOST.matrix(rows, "float32")
        weights = None
        if row_weights is not None:
            weights = ON_HOST.matrix(numpy_array(row_weights).reshape(1, -1), "float32")
        saved, self.seed_, self.history_, has_gained = _core.fit_rbm(
            place, lent, weights, column_names(X), alphabets, settings
        )
        self.n_iter_ = int(self.history_[-1]["epoch"])
        self._adopt(saved)
        if not has_gained:
            message = "the model is no better than independent units"
            warnings.warn(message, RuntimeWarning, stacklevel=3)
        return self

    def transform(self, X: Any) -> Array:
        """Return the means of the hidden units, given each row."""
        site, rows = self._rows_like_fitted(X)
        means = site.empty((rows.shape[0], len(self.components_)), "float32")
        lent = site.matrix(rows, "float32")
        self._model.at(lent.place).hidden_means(lent, site.matrix(means, "float32"))
        site.finish(lent)
        return self._as_asked(means, X)

    def fit_transform(self, X: Any, y: object = None, *, row_weights: Any = None) -> Array:
        """Call `fit`, and then `transform`."""
        return self.fit(X, row_weights=row_weights).transform(X)

    def free_energy(self, X: Any) -> Array:
        """Return the free energy F of each row, whose probability is proportional to exp(-F)."""
        return self._free_energies(*self._rows_like_fitted(X))

    @over_ranks
    def score_samples(self, X: Any, *, comm: Any = None) -> Array:
        """Return the log-likelihood of each row, in nats.

        This is not the pseudo-likelihood that scikit-learn's `BernoulliRBM` gives. For Bernoulli
        visible units, values are first rounded to 0 or 1.

        The first call finds the model's partition function. That is exact if a discrete layer is
        small. Otherwise it is estimated by annealing, which takes half a minute on a CPU for 784 x
        500 units.

        Args:
            X: The rows to score.
            comm: An mpi4py communicator. Its ranks share the work on the partition function, and
                each scores the rows that it gives.

        Raises:
            ValueError: If annealing gives too little evidence. `free_energy` needs no partition
                function.
        """
        site, rows = self._rows_like_fitted(X)
        if self.visible_ == "bernoulli":
            if site.library is NUMPY and not (rows.min() >= 0 and np.float32(rows.max()) <= 1):
                raise ValueError("X must be from 0 to 1, since the visible units are Bernoulli")
            rows = rows > 0.5
        return -self._log_z(self._site_or(site), comm) - self._free_energies(site, rows)

    def sample(
        self,
        n_samples: int | None = None,
        *,
        sweeps: int = 1000,
        start: Any = None,
        clamp: Any = None,
        means: bool = False,
        temperatures: int = 1,
        weigh_modes: bool = True,
        random_state: Any = None,
    ) -> Array:
        """Return rows that are drawn from the model, each by a Gibbs chain of its own.

        Args:
            n_samples: The number of rows. By default it is 100, or one for each row of `start`.
            sweeps: The number of annealing steps, and then of Gibbs sweeps.
            start: Rows of data at which the chains start, with no annealing.
            clamp: A mask for the rows of `start`, or one row for all. Where it is 1, a unit keeps
                its starting value.
            means: Whether to return the means that the samples were drawn from.
            temperatures: 2 or more turn on parallel tempering.
            weigh_modes: Whether annealing gives the model's modes their true weights.
            random_state: A seed. By default it is a fresh one.

        Raises:
            ValueError: If the modes cannot be weighed, or if tempered chains do not mix.
        """
        settings = dict(locals(), random_state=seed_from(random_state))
        self._check_is_fitted()
        own, first, held = site_of([start, clamp]), None, None
        if start is not None:
            first = ON_HOST.matrix(numpy_array(self._rows_like_fitted(start)[1]), "float32")
        if clamp is not None:
            held = ON_HOST.matrix(numpy_array(clamp), "float32")
        rows = self._model.at(self._site_or(own).place()).sample(first, held, settings)
        if (alphabets := self._model.facts["alphabets"]) and not means:
            return symbols_at(rows, alphabets)
        return (self._site_or(own) if start is None else own).array(rows)

    def get_feature_names_out(self, input_features: object = None) -> Array:
        """Return a name for each column that `transform` gives."""
        self._check_is_fitted()
        return self._feature_names(len(self.components_))

    def save(self, name: Name, *, binary: bool = True) -> None:
        """Write the model in Kaldi's binary or text format, as `rbm-train` does."""
        self._check_is_fitted()
        self._model.at(HOST).write(file_name(name), binary)

    @classmethod
    def load(cls, name: Name) -> Self:
        """Read a model or a checkpoint that this package, the tools or Kaldi wrote."""
        rbm = cls()
        facts = rbm._adopt(_core.read_rbm(file_name(name)))
        units = {layer: facts[layer] for layer in ("visible", "hidden")}
        sites = facts["hidden_sites"]
        rbm.hidden_states = sites[0] if sites else rbm.hidden_states
        return rbm.set_params(n_components=len(sites or rbm.components_), **units)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | ({"_model": self._model.saved} if "_model" in vars(self) else {})

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(self._defaults() | state)
        if "_model" in state:
            self._adopt(state["_model"])

    def _adopt(self, saved: bytes) -> dict[str, Any]:
        self._model = _Model(saved)
        facts = self._model.facts
        self.visible_ = facts["visible"]
        self._set_columns(facts["columns"], facts["names"])
        return facts

    def _as_numbers(self, data: Any) -> Any:
        alphabets = self._model.facts["alphabets"]
        text = text_of(data) if alphabets else None
        return data if text is None else indexes_of(text, alphabets)

    def _site_or(self, usual: Site) -> Site:
        return usual if self.device is None else site_of([], device=self.device)

    def _free_energies(self, site: Site, rows: Array) -> Array:
        energies = site.empty((rows.shape[0],), "float32")
        lent = site.matrix(rows, "float32")
        self._model.at(lent.place).free_energies(lent, site.matrix(energies, "float32"))
        site.finish(lent)
        return energies

    def _log_z(self, site: Site, comm: Any) -> float:
        if self._model.log_z is None:
            self._model.log_z = self._model.at(site.place()).log_z(ranks_of(comm))
        return self._model.log_z
