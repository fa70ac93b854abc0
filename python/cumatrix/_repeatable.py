"""The scope in which results depend on their inputs alone."""

from contextlib import ContextDecorator

from . import _core


class repeatable(ContextDecorator):
    """Make the bits of each result depend only on the call's inputs.

    >>> x = Generator(1).normal(size=(50, 2000))
    >>> with repeatable():
    ...     bool((matmul(x, x.T)[7] == matmul(x[7], x.T)).all())
    True

    Use it in a `with` block, or as the decorator `@repeatable()`. Results then [do not
    depend](docs/repeatable.md) on the device, the threads, the layout of an array or the other rows
    of a batch.

    It holds for the thread that entered it, so the tasks of an event loop share it, and a new
    thread starts without it. Blocks nest, and `repeatable(False)` turns the mode off for a while.
    """

    def __init__(self, is_on: bool = True) -> None:
        if callable(is_on):
            raise TypeError("as a decorator it needs brackets: @repeatable()")
        self._is_on = bool(is_on)

    def __enter__(self) -> None:
        _core.enter_repeatable(self._is_on)

    def __exit__(self, *error: object) -> None:
        _core.leave_repeatable()
