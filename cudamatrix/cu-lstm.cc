// The LSTM functions of cu-math.h.
#include <vector>

#include "cudamatrix/cu-math.h"
#include "cudamatrix/on-device.h"
#include "kernels/ops/lstm.h"
#include "matrix/run.h"

namespace kaldi::cu {

using namespace internal;

namespace {

constexpr int32 kMasks = 3, kPeepholes = 3;

// The arguments of one call. Each must have its shape, and no output may overlap anything else.
class Arguments {
 public:
  Arguments(const char* call, const Layout& input) : call_(call), seen_{input} {}

  template <class Object>
  auto Input(const char* name, const Object& object, Extent shape) {
    const auto& span = SpanOf(object);
    if (span.rows != shape.rows || span.cols != shape.cols) {
      CUMATRIX_THROW << call_ << ": " << name << " is " << Layout(span) << ", but must be "
                     << shape.rows << " x " << shape.cols << " for an input that is " << seen_[0];
    }
    CheckSameDevice(call_, seen_[0], span);
    seen_.emplace_back(span);
    return In(span);
  }

  /// They come after the inputs. It may be `alias` exactly.
  template <class Object>
  auto Output(const char* name, const Object* object, Extent shape, const Object* alias = nullptr) {
    if (object == nullptr) return In(std::decay_t<decltype(SpanOf(*object))>{});
    const bool is_alias = alias != nullptr && AreSameElements(SpanOf(*object), SpanOf(*alias));
    for (const Layout& other : seen_) {
      if (!is_alias) CheckSeparate(call_, SpanOf(*object), other);
    }
    WithOwnRows(SpanOf(*object));
    return Input(name, *object, shape);
  }

  template <class Real, class Object>
  op::LstmCells<Real> Cells(const Object& input, const Object& params) {
    const int32 extra = input.NumCols() % op::kLstmParts;
    if (extra != 0 && extra != kMasks) {
      CUMATRIX_THROW << call_ << ": the input is " << seen_[0]
                     << ", but needs 5 columns per cell, and 0 or 3 for masks";
    }
    const int32 cells = input.NumCols() / op::kLstmParts;
    return {In(SpanOf(input)), Input("params", params, {cells == 0 ? 0 : kPeepholes, cells}), cells,
            extra == kMasks};
  }

 private:
  const char* call_;
  std::vector<Layout> seen_;
};

template <class Real, class Object>
void Forward(const Object& input, const Object& params, Object* output) {
  constexpr const char* kCall = "ComputeLstmNonlinearity";
  Arguments arguments(kCall, SpanOf(input));
  const auto cells = arguments.Cells<Real>(input, params);
  const In<Real> results = arguments.Output("output", output, {input.NumRows(), 2 * cells.count});
  const Job job(SpanOf(input).device, {input.NumRows(), cells.count}, kCall);
  if (job.Empty()) return;
  cells.WithBlocks([&](auto... blocks) {
    MapOver<CuTraits>(job, op::LstmForward<Real>{cells}, Out<Real>(results.data, results.stride),
                      Out<Real>(results.data + cells.count, results.stride), Coordinates{},
                      blocks...);
  });
}

template <class Real, class Object, class Sums, class Config>
void Backward(const Object& input, const Object& params, const Object& output_diff,
              const Sums& slope_sums, const Config& self_repair, double count, Object* input_diff,
              Object* params_diff, Sums* value_sums_out, Sums* slope_sums_out,
              Object* repair_counts_out) {
  constexpr const char* kCall = "BackpropLstmNonlinearity";
  Arguments arguments(kCall, SpanOf(input));
  const auto cells = arguments.Cells<Real>(input, params);
  const int32 rows = input.NumRows();
  const Extent stats{cells.count == 0 ? 0 : op::kLstmParts, cells.count};
  const op::LstmSelfRepair<Real> repair{
      arguments.Input("slope_sums", slope_sums, stats),
      arguments.Input("self_repair", self_repair, {1, 2 * op::kLstmParts}).data, count + 1};
  const In<Real> diffs = arguments.Input("output_diff", output_diff, {rows, 2 * cells.count});
  const In<Real> results = arguments.Output("input_diff", input_diff, SpanOf(input).Shape());
  const op::StoreLstmTotals<Real> sink{
      repair,
      static_cast<Real>(rows),
      arguments.Output("params_diff", params_diff, SpanOf(params).Shape()),
      arguments.Output("repair_counts_out", repair_counts_out, stats),
      arguments.Output("value_sums_out", value_sums_out, stats),
      arguments.Output("slope_sums_out", slope_sums_out, stats, &slope_sums)};
  const Job job(SpanOf(input).device, {rows, cells.count}, kCall);
  if (job.Empty()) return;

  // Each strength takes a division in double, which no frame should repeat.
  const Storage<Real> strengths(kCall, IsOnGpu(job.device) ? *job.device : CpuDevice(),
                                op::kLstmParts, static_cast<int32>(cells.count));
  MapOver<CuTraits>({job.device, stats, kCall}, repair, Out<Real>(strengths.span),
                    SingleCoordinates{});
  const op::LstmBackward<Real> step{cells, In<Real>(strengths.span), results};
  cells.WithBlocks([&](auto... blocks) {
    TotalOfEachColumn<CuTraits>(job, step, sink, SingleCoordinates{}, diffs,
                                op::BlockOf(diffs, 1, cells.count), blocks...);
  });
}

}  // namespace

#define CUMATRIX_DEFINE(Prefix, AnyMatrix, AnyVector)                                            \
  template <class Real>                                                                          \
  void Prefix##ComputeLstmNonlinearity(const AnyMatrix<Real>& input,                             \
                                       const AnyMatrix<Real>& params, AnyMatrix<Real>* output) { \
    Forward<Real>(input, params, output);                                                        \
  }                                                                                              \
  template <class Real>                                                                          \
  void Prefix##BackpropLstmNonlinearity(                                                         \
      const AnyMatrix<Real>& input, const AnyMatrix<Real>& params,                               \
      const AnyMatrix<Real>& output_diff, const AnyMatrix<double>& slope_sums,                   \
      const AnyVector<Real>& self_repair, double count, AnyMatrix<NotDeduced<Real>>* input_diff, \
      AnyMatrix<NotDeduced<Real>>* params_diff, AnyMatrix<double>* value_sums_out,               \
      AnyMatrix<double>* slope_sums_out, AnyMatrix<NotDeduced<Real>>* repair_counts_out) {       \
    Backward<Real>(input, params, output_diff, slope_sums, self_repair, count, input_diff,       \
                   params_diff, value_sums_out, slope_sums_out, repair_counts_out);              \
  }                                                                                              \
  CUMATRIX_INSTANTIATE(Prefix, AnyMatrix, AnyVector, float)                                      \
  CUMATRIX_INSTANTIATE(Prefix, AnyMatrix, AnyVector, double)

#define CUMATRIX_INSTANTIATE(Prefix, AnyMatrix, AnyVector, Real)                                \
  template void Prefix##ComputeLstmNonlinearity(const AnyMatrix<Real>&, const AnyMatrix<Real>&, \
                                                AnyMatrix<Real>*);                              \
  template void Prefix##BackpropLstmNonlinearity(                                               \
      const AnyMatrix<Real>&, const AnyMatrix<Real>&, const AnyMatrix<Real>&,                   \
      const AnyMatrix<double>&, const AnyVector<Real>&, double, AnyMatrix<Real>*,               \
      AnyMatrix<Real>*, AnyMatrix<double>*, AnyMatrix<double>*, AnyMatrix<Real>*);

CUMATRIX_DEFINE(, CuMatrixBase, CuVectorBase)
CUMATRIX_DEFINE(Cpu, MatrixBase, VectorBase)

}  // namespace kaldi::cu
