// The members of Cu matrices that find, read or change single elements.
#include <algorithm>
#include <cmath>

#include "cudamatrix/cu-block-matrix.h"
#include "cudamatrix/cu-dense-matrix.h"
#include "cudamatrix/on-device.h"
#include "kernels/ops/rules.h"
#include "matrix/dense/scatter.h"
#include "matrix/host-math.h"
#include "matrix/run.h"
#include "matrix/staging.h"

namespace kaldi {
namespace internal {
namespace {

constexpr double kLeastPosterior = 1e-20;

// A list on the device of a matrix. It is copied only if it is elsewhere.
template <class T>
Storage<T> ListBeside(const char* call, const Layout& matrix, const Span<T>& list) {
  if (list.Empty()) return {};
  if (matrix.device == nullptr) ThrowMisfit(call, matrix, list, "an empty matrix has no elements");
  return Beside(call, matrix, list);
}

Span<Int32Pair> CheckedPairs(const char* call, const Layout& matrix,
                             const std::vector<Int32Pair>& pairs) {
  CheckLength(call, static_cast<int64>(pairs.size()));
  for (const auto& [row, col] : pairs) {
    if (row < 0 || row >= matrix.rows || col < 0 || col >= matrix.cols) {
      CUMATRIX_THROW << call << ": element (" << row << ", " << col << ") is not in " << matrix;
    }
  }
  return HostSpan(pairs.data(), static_cast<int32>(pairs.size()));
}

template <class Real>
std::vector<Int32Pair> PairsOf(const std::vector<MatrixElement<Real>>& elements) {
  std::vector<Int32Pair> pairs(elements.size());
  for (size_t i = 0; i < pairs.size(); ++i) pairs[i] = {elements[i].row, elements[i].column};
  return pairs;
}

template <class Real>
void AddListed(const char* call, const Span<Real>& y, Real alpha, const Span<Int32Pair>& indexes,
               const Real* values) {
  const Storage<Int32Pair> pairs = ListBeside(call, y, indexes);
  const Storage<Real> terms =
      ListBeside(call, y, CallersVector(values, indexes.cols, CuTraits::DeviceHolding(values)));
  const rule::Listed<Real> listed{Bounded(y), {call, IndexRule::kElement, y.Shape(), pairs.span}};
  AddScattered<CuTraits>(call, alpha, listed, AsColumn(terms.span));
}

template <class Real>
void ReadListed(const char* call, const Span<Real>& x, const Span<Int32Pair>& indexes,
                Real* values) {
  if (indexes.Empty()) return;
  const Span<Real> target = CallersVector(values, indexes.cols, CuTraits::DeviceHolding(values));
  const Storage<Int32Pair> pairs = ListBeside(call, x, indexes);
  const Storage<Real> found(call, *x.device, indexes.cols, 1);
  MapOver<CuTraits>(
      {found.span, call}, op::Copy{}, Out<Real>(found.span),
      Fetched(rule::Listed<Real>{Bounded(x), {call, IndexRule::kElement, x.Shape(), pairs.span}}));
  CopyBytes(AsColumn(target), found.span);
}

}  // namespace
}  // namespace internal

template <class Real>
void CuMatrixBase<Real>::FindRowMaxId(CuArray<int32>* columns) const {
  using namespace internal;
  const Span<Real>& x = this->span_;
  CuArray<int32> resized(columns->Dim() == x.rows ? 0 : x.rows, kUndefined);
  CuArray<int32>& found = columns->Dim() == x.rows ? *columns : resized;
  CheckSeparate("FindRowMaxId", x, SpanOf(found));
  TotalOfEachRow<CuTraits>(x, op::ArgMax<Real>{}, op::StoreColumn{found.Data()}, In<Real>(x),
                           Coordinates{});
  columns->Swap(&found);
}

template <class Real>
void CuMatrixBase<Real>::DiffXent(const CuArrayBase<int32>& targets,
                                  CuVector<Real>* log_posteriors) {
  internal::CheckOnePer(internal::Axis::kRows, "DiffXent", this->span_, SpanOf(targets));
  log_posteriors->Resize(targets.Dim(), kUndefined);
  log_posteriors->CopyElements(*this, kNoTrans, targets);
  log_posteriors->ApplyFloor(internal::kLeastPosterior);
  log_posteriors->ApplyLog();
  this->AddToElements(-1, targets);
}

template <class Real>
void CuMatrixBase<Real>::AddElements(Real alpha, const std::vector<MatrixElement<Real>>& elements) {
  const std::vector<Int32Pair> pairs = internal::PairsOf(elements);
  std::vector<Real> weights(elements.size());
  for (size_t i = 0; i < weights.size(); ++i) weights[i] = elements[i].weight;
  internal::AddListed("AddElements", this->span_, alpha,
                      internal::CheckedPairs("AddElements", this->span_, pairs), weights.data());
}

template <class Real>
void CuMatrixBase<Real>::AddElements(Real alpha, const CuArrayBase<Int32Pair>& indexes,
                                     const Real* values) {
  internal::AddListed("AddElements", this->span_, alpha, SpanOf(indexes), values);
}

template <class Real>
void CuMatrixBase<Real>::Lookup(const std::vector<Int32Pair>& indexes, Real* values) const {
  internal::ReadListed("Lookup", this->span_,
                       internal::CheckedPairs("Lookup", this->span_, indexes), values);
}

template <class Real>
void CuMatrixBase<Real>::Lookup(const CuArrayBase<Int32Pair>& indexes, Real* values) const {
  internal::ReadListed("Lookup", this->span_, SpanOf(indexes), values);
}

template <class Real>
void CuMatrix<Real>::CompObjfAndDeriv(const std::vector<MatrixElement<Real>>& elements,
                                      const CuMatrixBase<Real>& probs, Real* total_objective,
                                      Real* total_weight) {
  constexpr const char* kCall = "CompObjfAndDeriv";
  internal::CheckSameShape(kCall, this->span_, SpanOf(probs));
  const std::vector<Int32Pair> pairs = internal::PairsOf(elements);
  const auto indexes = internal::CheckedPairs(kCall, this->span_, pairs);
  std::vector<Real> values(elements.size());
  internal::ReadListed(kCall, SpanOf(probs), indexes, values.data());
  double objective = 0, weight = 0;
  for (size_t i = 0; i < values.size(); ++i) {
    const double prob = std::max<double>(values[i], internal::kLeastPosterior);
    objective += elements[i].weight * internal::host::Log(prob);
    weight += elements[i].weight;
    values[i] = static_cast<Real>(elements[i].weight / prob);
  }
  internal::AddListed<Real>(kCall, this->span_, 1, indexes, values.data());
  *total_objective = static_cast<Real>(objective);
  *total_weight = static_cast<Real>(weight);
}

template class CuMatrixBase<float>;
template class CuMatrixBase<double>;
template class CuMatrix<float>;
template class CuMatrix<double>;

}  // namespace kaldi
