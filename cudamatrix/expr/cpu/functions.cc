#include "cudamatrix/expr/cpu/functions.h"

#include "cudamatrix/expr/cpu/compiled.h"
#include "cudamatrix/expr/ops/formulas.h"

namespace kaldi::internal::fusion::cpu {
namespace {

/// Calls visit(the index, x, y, z) for each value. Arguments that it lacks repeat the last.
template <int kArity, class Real, class Visit>
void ForEachValue(const Values<Real>* arguments, int64 blocks, const Visit& visit) {
  Values<Real> x = arguments[0], y = arguments[std::min(kArity - 1, 1)], z = arguments[kArity - 1];
  for (int64 first = 0; first < blocks * kBlock; first += kBlock) {
    CUMATRIX_INDEPENDENT_ITERATIONS
    for (int64 i = 0; i < kBlock; ++i) visit(first + i, x.data[i], y.data[i], z.data[i]);
    x.data += x.block_step;
    y.data += y.block_step;
    z.data += z.block_step;
  }
}

template <Function kWhich, class Real>
void Loop(const Values<Real>* arguments, int64 blocks, Real* results) {
  constexpr int kArity = ArityOf(kWhich);
  ForEachValue<kArity>(arguments, blocks, [results](int64 index, Real x, Real y, Real z) {
    results[index] = Apply<kWhich, true>(x, y, z);
  });
  if constexpr (kHasRareCase<kWhich>) {
    portable::Bits<Real> rare = 0;
    ForEachValue<kArity>(arguments, blocks, [&rare](int64 /*index*/, Real x, Real y, Real /*z*/) {
      rare += IsModest<kWhich>(x, y) ? 0 : 1;
    });
    if (rare == 0) return;
    ForEachValue<kArity>(arguments, blocks, [results](int64 index, Real x, Real y, Real z) {
      if (!IsModest<kWhich>(x, y)) results[index] = Apply<kWhich>(x, y, z);
    });
  }
}

}  // namespace

template <class Real>
const FunctionLoops<Real>& LoopsOfFunctions() {
  static const auto kLoops = []<size_t... kIndexes>(std::index_sequence<kIndexes...>) {
    return FunctionLoops<Real>{ForThisCpu<Loop<Function{kIndexes}, Real>>()...};
  }
  (std::make_index_sequence<static_cast<size_t>(Function::kCount)>{});
  return kLoops;
}
template const FunctionLoops<float>& LoopsOfFunctions();
template const FunctionLoops<double>& LoopsOfFunctions();

double ApplyToNumbers(Function function, const std::array<double, 3>& numbers) {
  std::array<std::array<double, kBlock>, 4> blocks;
  std::array<Values<double>, 3> arguments{};
  for (int i = 0; i < ArityOf(function); ++i) {
    blocks[i].fill(numbers[i]);
    arguments[i].data = blocks[i].data();
  }
  LoopsOfFunctions<double>()[static_cast<size_t>(function)](arguments.data(), 1, blocks[3].data());
  return blocks[3][0];
}

}  // namespace kaldi::internal::fusion::cpu
