// The distributions of rand-matrix: their options, and how each fills a matrix.
#pragma once

#include <tuple>

#include "bin/support/parameters.h"

namespace kaldi::tool {

template <class Real>
using Fill = void (*)(CuMatrix<Real>* target, const std::vector<PlacedParameter<Real>>& parameters);

struct Distribution {
  enum Kind {
    kPerElement,
    kOfNumbers,  ///< Its parameters cannot be files.
    kOfWeights   ///< Its first parameter has rows of weights, and any other has a value for each
                 ///< row.
  };

  /// What its draws must stay when they are rounded. The bounds are its last two parameters.
  enum Range { kReals, kWholeNumbers, kInsideBounds, kUpToBounds };

  std::string_view name;
  Kind kind;
  std::vector<Rule> rules;            ///< Each is an option of that name,
  std::vector<std::string> defaults;  ///< which is required if this is empty.
  std::tuple<Fill<float>, Fill<double>> fill;
  Range range = kReals;

  bool Takes(std::string_view option) const;
};

const std::vector<Distribution>& Distributions();

}  // namespace kaldi::tool
