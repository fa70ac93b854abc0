#include "cudamatrix/expr/fills.h"

#include "cudamatrix/gpu/patterns.h"
#include "kernels/ops/draws.h"
#include "kernels/ops/elementwise.h"
#include "kernels/ops/samples.h"
#include "kernels/random/continuous.h"
#include "matrix/random/categorical.h"
#include "matrix/random/multinomial.h"
#include "matrix/random/permutations.h"

namespace kaldi::internal::fusion {
namespace {

template <class Backend, class Real>
void DrawWholeRows(Law law, const RandomSource& source, const std::vector<Span<Real>>& parameters,
                   const Span<Real>& results) {
  if (law == Law::kPermutation) {
    PermuteRows(Backend{}, source, results);
  } else if (law == Law::kMultinomial) {
    const Span<Real>& n = parameters[1];
    const InOrScalar<Real> trials(VectorSpan(n.data, n.rows, n.device));
    DealMultinomials(Backend{}, source, trials, parameters[0], results);
  } else {
    const Storage<int32> picks("Evaluate", *results.device, results.rows, results.cols);
    PickColumns(Backend{}, source, parameters[0], results.Size(), picks.span.data);
    Backend::Map(results.Shape(), op::Copy{}, Out<Real>(results), In<int32>(picks.span));
  }
}

template <class Real>
InOrScalar<Real> ParameterOf(const Step& step, const Graph& graph, const Arrays& arrays) {
  if (step.op == Op::kNumber)
    return InOrScalar<Real>(static_cast<Real>(graph.numbers[step.source]));
  const Access access = arrays[step.place];
  if (access.row_step > UINT32_MAX)
    CUMATRIX_THROW << "the rows of a draw's parameter may be at most 2^32 - 1 elements apart";
  InOrScalar<Real> parameter(Real{0});
  parameter.data = static_cast<Real*>(access.data);
  parameter.stride = LowWord(access.row_step);
  return parameter;
}

template <class Backend, class Real>
void DrawApartIn(const Pass& pass, const Graph& graph, const Arrays& arrays,
                 const RandomSource& source) {
  const Step& draw = pass.steps.back();
  const Place& stored = pass.stores[0].place;
  if (draw.DrawsWholeRows()) {
    std::vector<Span<Real>> parameters;
    for (const int32 a : draw.Arguments())
      parameters.push_back(arrays.SpanAt<Real>(pass.steps[a].place));
    return DrawWholeRows<Backend>(draw.law, source, parameters, arrays.SpanAt<Real>(stored));
  }
  std::vector<InOrScalar<Real>> parameters;
  for (const int32 a : draw.Arguments())
    parameters.push_back(ParameterOf<Real>(pass.steps[a], graph, arrays));
  if (std::max(pass.extent.rows, pass.extent.cols) > INT32_MAX)
    CUMATRIX_THROW << "on a GPU, this draw may have no axis longer than 2^31 - 1";
  DrawElements<Backend, Real>({}, draw.law, source, pass.extent, parameters,
                              Out<Real>(arrays.SpanAt<Real>(stored)));
}

}  // namespace

RandomSource SourceFrom(RandomSource source, Law law, int64 first) {
  if (TakesEngineWords(law) && source.engine == RandEngine::kTausworthe) {
    source.table.words += first % source.table.size;
  } else {
    source.first_element += first;
  }
  return source;
}

template <class Backend, class Real>
void DrawElements(Backend /*backend*/, Law law, const RandomSource& source, Extent extent,
                  std::span<const InOrScalar<Real>> parameters, const Out<Real>& results) {
  switch (law) {
    case Law::kUniform:
      return Backend::Draw(source, extent, op::DrawUniform<Real>{}, results);
    case Law::kNormal:
      return Backend::Draw(source, extent, op::DrawNormal<Real>{}, results);
    case Law::kExponential:
      return Backend::Draw(source, extent, op::DrawExponential<Real>{}, results, parameters[0]);
    case Law::kLogNormal:
      return Backend::Draw(source, extent, op::DrawLogNormal<Real>{}, results, parameters[0],
                           parameters[1]);
    case Law::kBernoulli:
      if (parameters[0].data == nullptr)
        Backend::Map(extent, op::Set<Real>{parameters[0].scalar}, results);
      return Backend::Draw(
          source, extent, op::Binarize<Real>{}, results,
          In<Real>(parameters[0].data == nullptr ? results.data : parameters[0].data, extent.cols));
    case Law::kDropoutMask:
      return Backend::Draw(source, extent, op::DrawDropoutMask<Real>{}, results, parameters[0]);
    case Law::kBinomial:
      return Backend::template Sample<BinomialLaw<Real>>(source, extent, results, parameters[0],
                                                         parameters[1]);
    case Law::kSurvivors:
      if constexpr (portable::kIsFloat<Real>)
        Backend::template Sample<SurvivorLaw<Real>>(source, extent, results, parameters[0],
                                                    parameters[1]);
      return;
    case Law::kPoisson:
      return Backend::template Sample<PoissonLaw<Real>>(source, extent, results, parameters[0]);
    case Law::kInteger:
      return Backend::template Sample<IntegerLaw>(source, extent, results, parameters[0],
                                                  parameters[1]);
    case Law::kGamma:
      return Backend::template Sample<GammaLaw<Real>>(source, extent, results, parameters[0],
                                                      parameters[1]);
    case Law::kBeta:
      return Backend::template Sample<BetaLaw<Real>>(source, extent, results, parameters[0],
                                                     parameters[1]);
    case Law::kTruncatedNormal:
      return Backend::template Sample<TruncatedNormalLaw>(
          source, extent, results, parameters[0], parameters[1], parameters[2], parameters[3]);
    case Law::kCategorical:
    case Law::kMultinomial:
    case Law::kPermutation:
      return;
  }
}

template <class Backend>
void DrawApart(Backend /*backend*/, const Pass& pass, const Graph& graph, const Arrays& arrays,
               const RandomSource& source) {
  (graph.structure.setting.is_double ? DrawApartIn<Backend, double>
                                     : DrawApartIn<Backend, float>)(pass, graph, arrays, source);
}

#define CUMATRIX_INSTANTIATE(Backend)                                                  \
  template void DrawElements(Backend, Law, const RandomSource&, Extent,                \
                             std::span<const InOrScalar<float>>, const Out<float>&);   \
  template void DrawElements(Backend, Law, const RandomSource&, Extent,                \
                             std::span<const InOrScalar<double>>, const Out<double>&); \
  template void DrawApart(Backend, const Pass&, const Graph&, const Arrays&, const RandomSource&);
CUMATRIX_INSTANTIATE(Cpu)
CUMATRIX_INSTANTIATE(Gpu)

}  // namespace kaldi::internal::fusion
