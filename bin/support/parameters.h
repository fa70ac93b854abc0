// A distribution's parameters, as the tools get them: numbers, or arrays with one for each element.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bin/support/files.h"
#include "cudamatrix/cu-matrix-lib.h"

namespace kaldi::tool {

struct GivenParameter {
  std::string label;  ///< Such as "--n", or a file's name, for messages.
  long double number = 0;
  const StoredArray* array = nullptr;  ///< Null for a number.

  HostParameter OnHost() const;
};

/// A whole number stays exact, so that one just past a limit is not rounded into it.
std::optional<long double> ParseParameter(std::string_view text);

/// The first array, or null. Throws unless all the arrays have one size.
const StoredArray* CommonArray(const std::vector<GivenParameter>& given);

bool AnyNeedsDouble(const std::vector<GivenParameter>& given, const FileOptions& files,
                    const ArrayWriter& writer);

/// Throws, naming the row and column, unless every value suits a fill of Real.
template <class Real>
void CheckParameters(const Distribution& distribution, const std::vector<GivenParameter>& given);

/// Draws a matrix on the selected device, from the thread's generator.
template <class Real>
CuMatrix<Real> DrawnMatrix(const Distribution& distribution,
                           const std::vector<GivenParameter>& given, int32 rows, int32 cols);

}  // namespace kaldi::tool
