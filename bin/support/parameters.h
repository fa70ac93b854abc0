// A distribution's parameters, as the tools get them: numbers, or arrays with one for each element.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "bin/support/files.h"
#include "cudamatrix/cu-matrix-lib.h"
#include "kernels/random/rules.h"

namespace kaldi::tool {

struct GivenParameter {
  std::string label;  ///< Such as "--n", or a file's name, for messages.
  long double number = 0;
  const StoredArray* array = nullptr;  ///< Null for a number.

  long double At(int32 row, int32 col) const;
};

/// A whole number stays exact, so that one just past a limit is not rounded into it.
std::optional<long double> ParseParameter(std::string_view text);

/// The first array, or null. Throws unless all the arrays have one size.
const StoredArray* CommonArray(const std::vector<GivenParameter>& given);

bool AnyNeedsDouble(const std::vector<GivenParameter>& given, const FileOptions& files,
                    const ArrayWriter& writer);

/// Throws, naming the row and column, unless every value follows its rule in a fill of Real.
template <class Real>
void CheckParameters(std::span<const Rule> rules, const std::vector<GivenParameter>& given);

/// A parameter on the selected device.
template <class Real>
class PlacedParameter {
 public:
  explicit PlacedParameter(const GivenParameter& given)
      : is_number_(given.array == nullptr), number_(given.number) {
    if (is_number_) return;
    // A bound past the range of float becomes infinite, as a number would.
    std::visit([&](const auto& values) { elements_ = CuMatrix<Real>(values); },
               given.array->values);
  }

  operator RandParameter<Real>() const {
    return is_number_ ? RandParameter<Real>(number_) : RandParameter<Real>(elements_);
  }
  Real Number() const { return static_cast<Real>(number_); }
  /// Empty for a number.
  const CuMatrix<Real>& Elements() const { return elements_; }

 private:
  bool is_number_;
  long double number_;
  CuMatrix<Real> elements_;
};

}  // namespace kaldi::tool
