// Keeping draws within their distribution when --npy-type has fewer digits than they do.
#pragma once

#include <optional>

#include "bin/support/parameters.h"
#include "cudamatrix/expr/view.h"
#include "util/formats/elements.h"

namespace kaldi::tool {

/// A type of expressions that rounds as this one does.
expr::Type TypeFor(const ElementType& type);

/// The type that the writer will store, if --npy-type names one.
std::optional<ElementType> NpyTypeOf(const FileOptions& files, const ArrayWriter& writer);

/// The same, if it is a type of reals that rounds.
std::optional<ElementType> RoundingOf(const FileOptions& files, const ArrayWriter& writer);

/// Throws if rounding would change a value. It is for counts and the like.
template <class Real>
void CheckStayExact(const ElementType& type, const Matrix<Real>& draws);

/// Moves each value that would round past a bound, or onto an open one, to the nearest within.
template <class Real>
void KeepWithin(const ElementType& type, const GivenParameter& low, const GivenParameter& high,
                bool are_open, Matrix<Real>* draws);

}  // namespace kaldi::tool
