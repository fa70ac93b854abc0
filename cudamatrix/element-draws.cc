#include "cudamatrix/element-draws.h"

#include <concepts>

#include "cudamatrix/gpu/patterns.h"
#include "kernels/ops/elementwise.h"
#include "kernels/ops/samples.h"
#include "kernels/random/laws.h"

namespace kaldi::internal {
namespace {

/// `Type` is a law of rejection.h, or a functor for Draw.
template <class Type, class Backend, class... Operands>
void RunLaw(Backend backend, const RandomSource& source, Extent extent, Operands... operands) {
  if constexpr (requires { typename Type::Variate; }) {
    backend.Draw(source, extent, Type{}, operands...);
  } else {
    backend.template Sample<Type>(source, extent, operands...);
  }
}

template <std::same_as<IntegerLaw> Type, class T, class Real>
void RunLaw(Gpu backend, const RandomSource& source, Extent extent, Out<T> output,
            InOrScalar<Real> low, InOrScalar<Real> high) {
  const auto [rows, length] = Flattened(extent, output);
  if (low.data != nullptr || high.data != nullptr || length < 2 * op::FillIntegers<T>::kStrip)
    return backend.Sample<Type>(source, extent, output, low, high);
  const int64 strips = DivideRoundingUp(length, op::FillIntegers<T>::kStrip);
  backend.Map({rows, strips},
              op::FillIntegers<T>{source, Type(low.scalar, high.scalar), output, length, strips},
              SingleCoordinates{});
}

}  // namespace

template <class Backend, class Real>
void DrawElements(Backend backend, Law law, const RandomSource& source, Extent extent,
                  std::span<const InOrScalar<Real>> parameters, const Out<Real>& results) {
  const auto run = [&]<class Type, size_t... kPlaces>(std::type_identity<Type>,
                                                      std::index_sequence<kPlaces...>) {
    RunLaw<Type>(backend, source, extent, results, parameters[kPlaces]...);
  };
  switch (law) {
#define CUMATRIX_RUN(Name, Type, Real, count, ...) \
  case Law::k##Name:                               \
    return run(std::type_identity<Type>{}, std::make_index_sequence<count>{});
    CUMATRIX_LISTED_LAWS(CUMATRIX_RUN, Real)
    CUMATRIX_RUN(Uniform, op::DrawUniform<Real>, Real, 0, )
    CUMATRIX_RUN(Normal, op::DrawNormal<Real>, Real, 0, )
#undef CUMATRIX_RUN
    case Law::kBernoulli:
      if (parameters[0].data == nullptr)
        backend.Map(extent, op::Set<Real>{parameters[0].scalar}, results);
      return backend.Draw(
          source, extent, op::Binarize<Real>{}, results,
          In<Real>(parameters[0].data == nullptr ? results.data : parameters[0].data, extent.cols));
    case Law::kSurvivors:
      if constexpr (portable::kIsFloat<Real>)
        RunLaw<SurvivorLaw<Real>>(backend, source, extent, results, parameters[0], parameters[1]);
      return;
    default:
      return;
  }
}

template <class Backend>
void DrawIntegers(Backend backend, const RandomSource& source, Extent extent, double low,
                  double high, const Out<int32>& results) {
  RunLaw<IntegerLaw>(backend, source, extent, results, InOrScalar<double>(low),
                     InOrScalar<double>(high));
}

#define CUMATRIX_INSTANTIATE(Backend)                                                  \
  template void DrawElements(Backend, Law, const RandomSource&, Extent,                \
                             std::span<const InOrScalar<float>>, const Out<float>&);   \
  template void DrawElements(Backend, Law, const RandomSource&, Extent,                \
                             std::span<const InOrScalar<double>>, const Out<double>&); \
  template void DrawIntegers(Backend, const RandomSource&, Extent, double, double,     \
                             const Out<int32>&);
CUMATRIX_INSTANTIATE(Cpu)
CUMATRIX_INSTANTIATE(Gpu)

}  // namespace kaldi::internal
