import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from hypothesis import HealthCheck, settings

import cumatrix

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")


@dataclass
class Kind:
    """A library's arrays on one device."""

    name: str
    device: Any
    put: Any
    get: Any

    @property
    def is_mutable(self):
        return not self.name.startswith("jax")

    @property
    def is_on_gpu(self):
        return self.name.endswith("gpu")

    def owns(self, array):
        like = self.put(np.zeros(1, np.float32))
        return type(array) is type(like) and array.device == like.device


def no_gpu(why):
    (pytest.fail if os.environ.get("CUMATRIX_REQUIRE_GPU") else pytest.skip)(why)


def kind_named(name):
    library, _, where = name.partition("-")
    module = pytest.importorskip(library)
    if where == "gpu" and not (cumatrix.has_cuda and shutil.which("nvidia-smi")):
        no_gpu("there is no GPU")
    if library == "torch":
        device = module.device("cuda:0" if where == "gpu" else "cpu")
        return Kind(
            name, device, lambda x: module.tensor(x, device=device), lambda x: x.numpy(force=True)
        )
    if library == "cupy":
        return Kind(name, module.cuda.Device(0), module.array, lambda x: x.get())
    if library == "jax":
        module.config.update("jax_enable_x64", True)
        device = module.devices(where)[0]
        return Kind(name, device, lambda x: module.device_put(np.array(x), device), np.asarray)
    return Kind(name, "cpu", np.array, np.asarray)


@pytest.fixture(params=["numpy", "torch-cpu", "jax-cpu", "torch-gpu", "cupy-gpu", "jax-gpu"])
def kind(request):
    return kind_named(request.param)


@pytest.fixture(params=["numpy", "torch-cpu", "torch-gpu", "cupy-gpu"])
def mutable_kind(request):
    return kind_named(request.param)


@pytest.fixture
def cuda_torch():
    kind_named("torch-gpu")
    return pytest.importorskip("torch")


@pytest.fixture
def fixtures():
    return Path(__file__).parent.parent / "fixtures"


@pytest.fixture
def tool():
    """Runs one of the command-line tools, which are on the PATH, and returns what it prints."""

    def run(*words):
        done = subprocess.run([str(word) for word in words], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run
