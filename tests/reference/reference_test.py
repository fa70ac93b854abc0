"""Tests the generator of docs/api/ on tiny samples. scripts/lint runs it."""

import tempfile
import unittest
from pathlib import Path

from apidoc.cpp_pages import cpp_pages
from apidoc.python_page import python_page
from apidoc.settings import Page, Settings

HEADER = """\
/// See [the guide](docs/guide.md).
#pragma once

namespace kaldi {
namespace internal {

template <class Traits, class Real>
class Members {
  using Whole = typename Traits::template Box<Real>;

 public:
  /// # Sums

  /// y += alpha * x
  void Add(Real alpha, const Whole& x) { Hidden(); }
  void Add(Real alpha, const Options& options = {});

 private:
  void Hidden();
};

void Helper();

}  // namespace internal

/// What to do.
struct Options {
  int steps = 3, runs = 1;  ///< How long, as a<b.
};

}  // namespace kaldi

/// Throws.
#define KALDI_FAIL(text) throw text
"""

MODULE = '''\
"""A package."""
__all__ = ["scale"]
Factor = int | float

def scale(x: Factor, *, by: Factor = 2) -> float:
    """Multiply.

    >>> scale(1)
    2

    Args:
        x, by: The factors.
    """
'''


def generate(headers, sources=("a.h",)):
    settings = Settings(
        pages=[Page("page", "Title", "", list(sources))],
        private_namespaces=["internal"],
        mixins={"Members": ["Box", "CuBox"]},
        rewrites=[["typename Traits::template ", "[Cu]"]],
    )
    faults = []
    with tempfile.TemporaryDirectory() as folder:
        for name, text in headers.items():
            Path(folder, name).write_text(text)
        return cpp_pages(Path(folder), settings, faults)["page"], faults


class CppTest(unittest.TestCase):
    def test_shows_signatures_under_public_names(self):
        page, faults = generate({"a.h": HEADER})
        self.assertEqual(faults, [])
        for expected in (
            "See [the guide](../guide.md).",
            "## Sums\n\nMembers of `Box` and `CuBox`.",
            "void Add(Real alpha, const [Cu]Box<Real>& x);\n"
            "void Add(Real alpha, const Options& options = {});\n```\n\n`y += alpha * x`",
            "- `int steps = 3`, `int runs = 1`: How long, as a\\<b.",
            "#define KALDI_FAIL(text)\n```\n\nThrows.",
        ):
            self.assertIn(expected, page)
        for private in ("Hidden", "Helper", "Traits", "internal"):
            self.assertNotIn(private, page)

    def test_a_public_declaration_needs_a_comment(self):
        _, faults = generate({"a.h": "/// Yes.\nvoid A();\nvoid B();\n\n// No.\nvoid C();\n"})
        self.assertEqual(faults, ["a.h:6: C has no comment"])

    def test_an_internal_type_may_not_show(self):
        _, faults = generate({"a.h": "/// Yes.\nvoid A(internal::Thing thing);\n"})
        self.assertEqual(faults, ["a.h:2: A shows an internal name"])

    def test_an_included_header_needs_a_page(self):
        other = "namespace kaldi {\n/// Yes.\nvoid B();\n}\n"
        _, faults = generate({"a.h": '#include "b.h"\n', "b.h": other})
        self.assertEqual(faults, ["b.h: it has public names, but is on no page of pages.toml"])

    def test_a_section_must_exist(self):
        _, faults = generate({"a.h": HEADER}, ["a.h#Sums", "a.h#Products", "a.h"])
        self.assertEqual(faults, ["pages.toml: there is no a.h#Products"])


class PythonTest(unittest.TestCase):
    def test_shows_signatures_and_examples(self):
        faults = []
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "__init__.py").write_text(MODULE)
            page = python_page(Page("python", "Python", ""), Path(folder), faults)
        self.assertEqual(faults, [])
        self.assertIn("scale(x: int | float, *, by: int | float = 2) -> float", page)
        self.assertIn("```pycon\n>>> scale(1)\n2\n```", page)
        self.assertIn("- `x`, `by`: The factors.", page)
