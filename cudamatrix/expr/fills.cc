#include "cudamatrix/expr/fills.h"

#include "cudamatrix/gpu/patterns.h"
#include "matrix/random/choices.h"
#include "matrix/random/dirichlet.h"
#include "matrix/random/multinomial.h"
#include "matrix/random/multivariate-normal.h"
#include "matrix/random/shuffle.h"

namespace kaldi::internal::fusion {
namespace {

template <class Backend, class Real>
void DrawWholeRows(Backend backend, const Pass& pass, const Graph& graph, const Arrays& arrays,
                   const RandomSource& source, const Span<Real>& results) {
  const Step& draw = pass.steps.back();
  const auto given = [&](int i) {
    return arrays.SpanAt<Real>(pass.steps[draw.arguments[i]].place);
  };
  const auto as_one_row = [&] {
    const auto length = static_cast<int32>(results.Size());
    return Span<Real>{results.data, 1, length, length, results.device, true};
  };
  switch (draw.distribution) {
    case DistributionId::kCategorical:
      return PickInto(backend, source, given(0), results);
    case DistributionId::kMultinomial: {
      const InOrScalar<Real> trials(VectorSpan(given(1).data, given(1).rows, given(1).device));
      return DealMultinomials(backend, source, trials, given(0), results);
    }
    case DistributionId::kPermutation:
      return PermuteRows(backend, source, results, results.cols);
    case DistributionId::kDirichlet:
      return DrawDirichlets(backend, source, InOrScalar<Real>(given(0)), results);
    case DistributionId::kChoice:
      return PermuteRows(backend, source, as_one_row(),
                         static_cast<int32>(graph.numbers[pass.steps[draw.arguments[0]].source]));
    case DistributionId::kWeightedChoice:
      return PickWithoutReplacement(backend, source, given(0), as_one_row());
    case DistributionId::kShuffledRows:
      return ShuffleRows(backend, source, given(0), results);
    case DistributionId::kShuffledElements:
      return ShuffleRows(backend, source, given(0), as_one_row());
    case DistributionId::kMultivariateNormal:
      return MultivariateNormals<Real>("multivariate_normal", given(1), *results.device)
          .Draw(backend, source, InOrScalar<Real>(given(0)), results);
    default:
      return;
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
  if (draw.DrawsWholeRows())
    return DrawWholeRows(Backend{}, pass, graph, arrays, source, arrays.SpanAt<Real>(stored));
  std::vector<InOrScalar<Real>> parameters;
  for (const int32 a : draw.Arguments())
    parameters.push_back(ParameterOf<Real>(pass.steps[a], graph, arrays));
  if (std::max(pass.extent.rows, pass.extent.cols) > INT32_MAX)
    CUMATRIX_THROW << "on a GPU, this draw may have no axis longer than 2^31 - 1";
  DrawElements<Backend, Real>({}, draw.distribution, source, pass.extent, parameters,
                              Out<Real>(arrays.SpanAt<Real>(stored)));
}

}  // namespace

RandomSource SourceFrom(RandomSource source, DistributionId distribution, int64 first) {
  if (TakesEngineWords(distribution) && source.engine == RandEngine::kTausworthe) {
    source.table.words += first % source.table.size;
  } else {
    source.first_element += first;
  }
  return source;
}

template <class Backend>
void DrawApart(Backend /*backend*/, const Pass& pass, const Graph& graph, const Arrays& arrays,
               const RandomSource& source) {
  (graph.structure.setting.is_double ? DrawApartIn<Backend, double>
                                     : DrawApartIn<Backend, float>)(pass, graph, arrays, source);
}

template void DrawApart(Cpu, const Pass&, const Graph&, const Arrays&, const RandomSource&);
template void DrawApart(Gpu, const Pass&, const Graph&, const Arrays&, const RandomSource&);

}  // namespace kaldi::internal::fusion
