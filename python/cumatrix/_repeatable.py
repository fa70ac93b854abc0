"""The scope in which results depend on their inputs alone."""

from contextlib import ContextDecorator

from . import _core


class repeatable(ContextDecorator):
    """Make the bits of each call depend on its inputs alone, in a `with` block or a function.

    >>> x = Generator(1).normal(size=(50, 2000))
    >>> with repeatable():
    ...     bool((matmul(x, x.T)[7] == matmul(x[7], x.T)).all())
    True

    They then depend on neither the device, the threads, the layout nor the other rows of a batch.
    It holds for the calling thread, and it nests: `repeatable(False)` turns it off for a while.
    """

    def __init__(self, is_on: bool = True) -> None:
        if callable(is_on):
            raise TypeError("as a decorator it needs brackets: @repeatable()")
        self._is_on = bool(is_on)

    def __enter__(self) -> None:
        _core.enter_repeatable(self._is_on)

    def __exit__(self, *error: object) -> None:
        _core.leave_repeatable()
