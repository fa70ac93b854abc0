#include "cudamatrix/element-draws.h"

#include <concepts>

#include "base/kaldi-error.h"
#include "cudamatrix/gpu/patterns.h"
#include "kernels/ops/elementwise.h"
#include "kernels/ops/samples.h"
#include "kernels/random/samplers.h"

namespace kaldi::internal {
namespace {

/// `Type` is a sampler of rejection.h, or a functor for Draw.
template <class Type, class Backend, class... Operands>
void RunPattern(Backend backend, const RandomSource& source, Extent extent, Operands... operands) {
  if constexpr (requires { typename Type::Variate; }) {
    backend.Draw(source, extent, Type{}, operands...);
  } else {
    backend.template Sample<Type>(source, extent, operands...);
  }
}

template <class Backend, class T>
void FillStrips(Backend backend, const RandomSource& source, Extent extent, IntegerSampler sampler,
                Out<T> output) {
  const auto [rows, length] = Flattened(extent, output);
  const int64 strips = DivideRoundingUp(length, op::FillIntegers<T>::kStrip);
  backend.Map({rows, strips}, op::FillIntegers<T>{source, sampler, output, length, strips},
              SingleCoordinates{});
  if (source.readers != nullptr)
    backend.Map({1, 1}, op::StepFirstState{source.table}, SingleCoordinates{});
}

template <std::same_as<IntegerSampler> Type, class T, class Real>
void RunPattern(Gpu backend, const RandomSource& source, Extent extent, Out<T> output,
                InOrScalar<Real> low, InOrScalar<Real> high) {
  constexpr int64 kFewestWorthTwoLaunches = 1 << 19;
  if (low.data != nullptr || high.data != nullptr ||
      extent.rows * extent.cols < kFewestWorthTwoLaunches ||
      Flattened(extent, output).cols < 2 * op::FillIntegers<T>::kStrip) {
    return backend.Sample<Type>(source, extent, output, low, high);
  }
  FillStrips(backend, source, extent, Type(low.scalar, high.scalar), output);
}

template <class Type, size_t... kPlaces, class Backend, class T, class Real>
void RunWithParameters(std::index_sequence<kPlaces...> /*places*/, Backend backend,
                       const RandomSource& source, Extent extent, Out<T> output,
                       [[maybe_unused]] std::span<const InOrScalar<Real>> parameters) {
  RunPattern<Type>(backend, source, extent, output, parameters[kPlaces]...);
}

}  // namespace

#define CUMATRIX_RUN(Name, Type, Real, count, ...)                                             \
  case DistributionId::k##Name:                                                                \
    return RunWithParameters<Type>(std::make_index_sequence<count>{}, backend, source, extent, \
                                   results, parameters);

template <class Backend, class Real>
void DrawElements(Backend backend, DistributionId distribution, const RandomSource& source,
                  Extent extent, std::span<const InOrScalar<Real>> parameters,
                  const Out<Real>& results) {
  switch (distribution) {
    CUMATRIX_LISTED_DISTRIBUTIONS(CUMATRIX_RUN, Real)
    CUMATRIX_RUN(Uniform, op::DrawUniform<Real>, Real, 0, )
    CUMATRIX_RUN(Normal, op::DrawNormal<Real>, Real, 0, )
    case DistributionId::kBernoulli:
      if (parameters[0].data == nullptr)
        backend.Map(extent, op::Set<Real>{parameters[0].scalar}, results);
      return backend.Draw(
          source, extent, op::Binarize<Real>{}, results,
          In<Real>(parameters[0].data == nullptr ? results.data : parameters[0].data, extent.cols));
    case DistributionId::kSurvivors:
      if constexpr (portable::kIsFloat<Real>)
        RunPattern<SurvivorSampler<Real>>(backend, source, extent, results, parameters[0],
                                          parameters[1]);
      return;
    default:
      return;
  }
}

template <class Backend>
void DrawCounts(Backend backend, DistributionId distribution, const RandomSource& source,
                Extent extent, std::span<const InOrScalar<double>> parameters,
                const Out<int64>& results) {
  switch (distribution) {
#define CUMATRIX_RUN_COUNTS(Name, Type, Real, count, name, range, ...) \
  CUMATRIX_FOR_COUNTS(range, CUMATRIX_RUN(Name, Type, Real, count, ))
    CUMATRIX_SAMPLED_DISTRIBUTIONS(CUMATRIX_RUN_COUNTS, double)
#undef CUMATRIX_RUN_COUNTS
    default:
      KALDI_ASSERT(false);
  }
}

#undef CUMATRIX_RUN

template <class Backend>
void DrawLongIntegers(Backend backend, const RandomSource& source, Extent extent, int64 low,
                      int64 high, const Out<int64>& results) {
  FillStrips(backend, source, extent, IntegerSampler(low, high), results);
}

template <class Backend>
void DrawIntegers(Backend backend, const RandomSource& source, Extent extent, double low,
                  double high, const Out<int32>& results) {
  RunPattern<IntegerSampler>(backend, source, extent, results, InOrScalar<double>(low),
                             InOrScalar<double>(high));
}

#define CUMATRIX_INSTANTIATE(Backend)                                                  \
  template void DrawElements(Backend, DistributionId, const RandomSource&, Extent,     \
                             std::span<const InOrScalar<float>>, const Out<float>&);   \
  template void DrawElements(Backend, DistributionId, const RandomSource&, Extent,     \
                             std::span<const InOrScalar<double>>, const Out<double>&); \
  template void DrawCounts(Backend, DistributionId, const RandomSource&, Extent,       \
                           std::span<const InOrScalar<double>>, const Out<int64>&);    \
  template void DrawLongIntegers(Backend, const RandomSource&, Extent, int64, int64,   \
                                 const Out<int64>&);                                   \
  template void DrawIntegers(Backend, const RandomSource&, Extent, double, double,     \
                             const Out<int32>&);
CUMATRIX_INSTANTIATE(Cpu)
CUMATRIX_INSTANTIATE(Gpu)

}  // namespace kaldi::internal
