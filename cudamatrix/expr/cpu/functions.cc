#include "cudamatrix/expr/cpu/functions.h"

#include "cudamatrix/expr/cpu/compiled.h"
#include "cudamatrix/expr/ops/formulas.h"

namespace kaldi::internal::fusion::cpu {
namespace {

/// Calls visit(the first index, x, y, z) for each block. Arguments that it lacks repeat the last.
template <int kArity, class Real, class Visit>
void ForEachBlock(const Values<Real>* values, const int32* arguments, int64 blocks,
                  const Visit& visit) {
  Values<Real> x = values[arguments[0]], y = values[arguments[std::min(kArity - 1, 1)]],
               z = values[arguments[kArity - 1]];
  for (int64 first = 0, last = (blocks - 1) * kBlock; first <= last; first += kBlock) {
    if (first == last) [[unlikely]] {
      x.data = x.last_block;
      y.data = y.last_block;
      z.data = z.last_block;
    }
    visit(first, x.data, y.data, z.data);
    x.data += x.block_step;
    y.data += y.block_step;
    z.data += z.block_step;
  }
}

template <Function kWhich, class Real>
void Loop(const Values<Real>* values, const int32* arguments, int64 blocks, Real* results,
          const char* wanted) {
  constexpr int64 kLineBytes = 64;
  const auto visit = [=](int64 first, const Real* x, const Real* y, const Real* z) {
    for (size_t line = 0; line < kBlock * sizeof(Real); line += kLineBytes)
      __builtin_prefetch(wanted + first * sizeof(Real) + line, 0, 2);
    portable::Bits<Real> rare = 0;
    CUMATRIX_INDEPENDENT_ITERATIONS
    for (int64 i = 0; i < kBlock; ++i) {
      results[first + i] = Apply<kWhich, true>(x[i], y[i], z[i]);
      if constexpr (kHasRareCase<kWhich>) rare += IsModest<kWhich>(x[i], y[i]) ? 0 : 1;
    }
    for (int64 i = 0; rare != 0 && i < kBlock; ++i)
      results[first + i] = Apply<kWhich>(x[i], y[i], z[i]);
  };
  ForEachBlock<ArityOf(kWhich)>(values, arguments, blocks, visit);
}

}  // namespace

template <class Real>
const FunctionLoops<Real>& LoopsOfFunctions() {
  static const auto loops = []<size_t... kIndexes>(std::index_sequence<kIndexes...>) {
    return FunctionLoops<Real>{ForThisCpu<Loop<Function{kIndexes}, Real>>()...};
  }
  (std::make_index_sequence<static_cast<size_t>(Function::kCount)>{});
  return loops;
}
template const FunctionLoops<float>& LoopsOfFunctions();
template const FunctionLoops<double>& LoopsOfFunctions();

double ApplyToNumbers(Function function, const std::array<double, 3>& numbers) {
  std::array<std::array<double, kBlock>, 4> blocks;
  std::array<Values<double>, 3> values;
  for (int i = 0; i < ArityOf(function); ++i) {
    blocks[i].fill(numbers[i]);
    values[i] = {blocks[i].data(), 0, blocks[i].data()};
  }
  constexpr int32 kInOrder[] = {0, 1, 2};
  LoopsOfFunctions<double>()[static_cast<size_t>(function)](
      values.data(), kInOrder, 1, blocks[3].data(), reinterpret_cast<const char*>(blocks.data()));
  return blocks[3][0];
}

}  // namespace kaldi::internal::fusion::cpu
