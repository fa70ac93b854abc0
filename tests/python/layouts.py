"""Hypothesis's cases of arrays that lie in memory in awkward ways."""

from dataclasses import dataclass

from hypothesis import strategies as st


@dataclass
class Layout:
    whole_shape: tuple
    slices: tuple
    order: list

    def view_of(self, whole):
        part = whole[(*self.slices, ...)]
        return part.permute(self.order) if hasattr(part, "permute") else part.transpose(self.order)


@st.composite
def layouts(draw, shape, may_reverse=True):
    """A slice of a larger array, with its axes in any order, that has this shape."""
    axes = range(len(shape))
    order = draw(st.just(list(axes)) | st.permutations(axes))
    lengths, slices = [], []
    for stored in axes:
        length, start = shape[order.index(stored)], draw(st.sampled_from([0, 0, 1]))
        step = draw(st.sampled_from([1, 1, 1, 2, -1] if may_reverse else [1, 1, 1, 2]))
        lengths.append(length * abs(step) + (start if step > 0 else 0))
        slices.append(slice(start, None, step) if step > 0 else slice(None, None, -1))
    return Layout(tuple(lengths), tuple(slices), list(order))
