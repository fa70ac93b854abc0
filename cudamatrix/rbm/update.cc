#include "cudamatrix/rbm/update.h"

#include "base/fields.h"
#include "cudamatrix/rbm/layers.h"
#include "cudamatrix/rbm/nnet-format.h"

namespace kaldi::internal::rbm {
namespace {

int32 CheckedBatchSize(int32 rows) {
  if (rows < 1 || rows > INT32_MAX / 2)
    CUMATRIX_THROW << "a batch must have 1 to 2^30 - 1 rows, not " << rows;
  return rows;
}

/// With room for one more unit, and rows that start at whole packs.
int32 Widened(int32 units) {
  const int64 cols = RoundUp(int64{units} + 1, 4);
  CheckLength("an RBM's layer", cols);
  return static_cast<int32>(cols);
}

CuVector<float> RowWeights(int32 rows, int32 batch_size) {
  CuVector<float> weights(2 * rows, kUndefined);
  weights.Range(0, rows).Set(1 / static_cast<float>(batch_size));
  weights.Range(rows, rows).Set(-1 / static_cast<float>(batch_size));
  return weights;
}

}  // namespace

Update::Update(const Rbm& model, const RowShare& batch, bool uses_adam)
    : rows_(CheckedBatchSize(batch.Count())),
      batch_size_(CheckedBatchSize(batch.All())),
      totals_(batch),
      visible_(2 * rows_, Widened(model.NumVisible())),
      hidden_(2 * rows_, Widened(model.NumHidden())),
      gradient_(hidden_.NumCols(), visible_.NumCols()),
      row_weights_(RowWeights(rows_, batch_size_)),
      all_row_weights_(RowWeights(batch_size_, batch_size_)),
      visible_centre_(model.NumVisible()),
      hidden_centre_(model.NumHidden()),
      weight_velocity_(NumHidden(), NumVisible()),
      memory_(kRows, NumVisible() + 2 * NumHidden()),
      pulls_(NumHidden()) {
  visible_.ColRange(NumVisible(), 1).Set(1);
  hidden_.CopyColFromVec(row_weights_, NumHidden());
  if (uses_adam) weight_squares_.Resize(NumHidden(), NumVisible());
  if (model.HiddenUnits() != RbmUnits::kDrelu) return;
  moments_.Resize(2 * rows_, 3 * NumHidden());
  moment_gradients_.Resize(3 * NumHidden());
}

void Update::Centre(const CuVectorBase<float>& data_means) {
  visible_centre_.CopyFromVec(data_means);
  is_centred_ = true;
}

void Update::LearnVariances(const Rbm& model) {
  Vector<float> is_learned(NumVisible());
  is_learned.Set(1);
  for (const auto& [column, value] : model.Columns().constants) is_learned(column) = 0;
  is_learned_ = is_learned;
  factors_.Resize(NumVisible());
  squares_.Resize(2 * rows_, NumVisible());
  variance_gradients_.Resize(2, NumVisible());
}

void Update::InferHidden(const Rbm& model, CuRand<float>* rand, CuMatrixBase<float>* states) {
  CuSubMatrix<float> means = Hidden();
  const RbmLayer& layer = model.HiddenLayer();
  if (layer.Units() == RbmUnits::kBernoulli) {  // Its means take one launch, and tell all.
    model.HiddenMeans(Visible(), &means);
    if (states != nullptr) rand->BinarizeProbs(ModelHidden(), states);
    return;
  }
  InputsOf("an RBM step", model, Layer::kHidden, Visible(), &means);
  if (states != nullptr) {
    states->CopyFromMat(ModelHidden());
    InputsToSamples(layer, layer.Bias(), rand, states);
  }
  if (moments_.NumRows() == 0) return InputsToMeans(layer, layer.Bias(), &means);
  const auto moment = [&](int32 n) {
    return Out<float>(SpanOf(moments_.ColRange(n * NumHidden(), NumHidden())));
  };
  WithBiasAndShape(layer, layer.Bias(), [&](auto... unit) {
    Change(&means, op::DreluMoments{}, moment(0), moment(1), moment(2), unit...);
  });
}

void Update::Apply(const StepSizes& sizes, Rbm* model) {
  const CuRepeatable repeatable;
  const Optimizer optimizer = NextOptimizer(sizes);
  FindGradient();
  if (factors_.Dim() > 0) ChoosePrecisionFactors(optimizer, *model);
  MoveWeightsAndBiases(optimizer, model);
  if (moments_.NumRows() > 0) MoveDreluShapes(optimizer, model);
  if (factors_.Dim() == 0) return;
  model->Weights().MulColsVec(factors_);
  model->VisibleBias().MulElements(factors_);
  model->VisibleLayer().Precisions().MulElements(factors_);
}

Memory Update::MemoryAt(Row velocities, int32 first) {
  return {memory_.RowData(velocities) + first, memory_.RowData(velocities + 1) + first};
}

Optimizer Update::NextOptimizer(const StepSizes& sizes) {
  momentum_power_ *= sizes.momentum;
  square_power_ *= Optimizer::kSquareDecay;
  return {sizes, weight_squares_.NumRows() > 0, static_cast<float>(1 / (1 - momentum_power_)),
          static_cast<float>(1 / (1 - square_power_))};
}

void Update::FindGradient() {
  if (is_centred_) {
    const float share = has_hidden_centre_ ? 0.01F : 1;
    totals_.OfColumns(DataHidden(), &hidden_centre_, [&](const States& columns, Biases* centre) {
      centre->AddRowSumMat(share / static_cast<float>(batch_size_), columns, 1 - share);
    });
    has_hidden_centre_ = true;
  }
  // The rows' weights sum to 0, so the centres drop out of the biases' gradients.
  CuSubMatrix<float> means = Hidden();
  Change(&means, op::CentreAndWeigh{}, Reading(hidden_centre_),
         PerRow<float>(SpanOf(row_weights_)));
  totals_.Multiply(hidden_, visible_, &gradient_);
}

void Update::FindWeightedTotals(const States& columns, Biases* totals) {
  totals_.OfColumns(columns, totals, [&](const States& whole, Biases* part) {
    part->AddMatVec(1, whole, kTrans, all_row_weights_, 0);
  });
}

void Update::ChoosePrecisionFactors(const Optimizer& optimizer, const Rbm& model) {
  CuSubVector<float> of_means = variance_gradients_.Row(0), of_squares = variance_gradients_.Row(1);
  of_means.CopyFromVec(model.VisibleBias());
  of_means.AddMatVec(1, model.Weights(), kTrans, hidden_centre_, 1);
  of_means.MulElements(gradient_.Row(NumHidden()).Range(0, NumVisible()));
  of_means.AddDiagMatMat(1, model.Weights(), kTrans, OfWeights(), kNoTrans, 1);
  squares_.Pow(Visible(), 2);
  FindWeightedTotals(squares_, &of_squares);
  ForEachPosition<CuTraits>(
      SpanOf(factors_),
      op::ChoosePrecisionFactor{optimizer, of_means.Data(), of_squares.Data(),
                                model.VisibleLayer().Precisions().Data(), is_learned_.Data(),
                                MemoryAt(kShapeVelocities, 0), factors_.Data()});
}

void Update::MoveWeightsAndBiases(const Optimizer& optimizer, Rbm* model) {
  CuMatrixBase<float>& weights = model->Weights();
  CuSubMatrix<float> gradient = OfWeights();
  if (optimizer.sizes.l1_penalty > 0) {
    AddRowTotals(&pulls_, double{optimizer.sizes.l1_penalty} / NumVisible(), 0, op::SizeOfWeight{},
                 weights);
    Change(&gradient, op::PullToZero{}, Reading(weights), PerRow<double>(SpanOf(pulls_)));
  }
  const InOut<float> velocity(SpanOf(weight_velocity_));
  const PerRow<float> of_hidden(gradient_.Data() + NumVisible(), gradient_.Stride());
  if (optimizer.is_adam) {
    Change(&weights, op::MoveWeightByAdam{optimizer}, velocity,
           InOut<float>(SpanOf(weight_squares_)), InOut<float>(SpanOf(gradient)), of_hidden,
           Reading(visible_centre_));
  } else {
    Change(&weights, op::MoveWeight{optimizer}, velocity, Reading(gradient), of_hidden,
           Reading(visible_centre_));
  }
  ForEachPosition<CuTraits>(
      {SpanOf(gradient_).device, {1, int64{NumVisible()} + NumHidden()}, "an RBM step"},
      op::MoveBiases{optimizer, Reading(gradient_), NumVisible(), NumHidden(),
                     model->VisibleBias().Data(), model->HiddenBias().Data(),
                     MemoryAt(kBiasVelocities, 0)});
  if (!is_centred_) return;
  const States& steps = optimizer.is_adam ? static_cast<const States&>(gradient) : weight_velocity_;
  model->VisibleBias().AddMatVec(-1, steps, kTrans, hidden_centre_, 1);
  model->HiddenBias().AddMatVec(-1, steps, kNoTrans, visible_centre_, 1);
}

void Update::MoveDreluShapes(const Optimizer& optimizer, Rbm* model) {
  FindWeightedTotals(moments_, &moment_gradients_);
  CuMatrixBase<float>& shapes = model->HiddenShapes();
  ForEachPosition<CuTraits>(
      SpanOf(hidden_centre_),
      op::MoveDreluShape{optimizer, moment_gradients_.Data(), NumHidden(), shapes.RowData(0),
                         shapes.RowData(1), shapes.RowData(2),
                         MemoryAt(kShapeVelocities, NumVisible())});
}

void Update::ForgetMomentum() {
  weight_velocity_.SetZero();
  memory_.SetZero();
}

void Update::Write(std::ostream& os, bool binary) const {
  WriteToken(os, binary, "<Velocities>");
  weight_velocity_.Write(os, binary);
  memory_.Write(os, binary);
  WriteField(os, binary, "<Adam>", weight_squares_.NumRows() > 0);
  if (weight_squares_.NumRows() > 0) weight_squares_.Write(os, binary);
  WriteField(os, binary, "<MomentumPower>", momentum_power_);
  WriteField(os, binary, "<SquarePower>", square_power_);
  WriteField(os, binary, "<HiddenCentre>", has_hidden_centre_);
  hidden_centre_.Write(os, binary);
}

void Update::Read(std::istream& is, bool binary, int32 version) {
  const bool uses_adam = weight_squares_.NumRows() > 0;
  ExpectToken(is, binary, "<Velocities>");
  ReadSized(is, binary, "the weights' velocity", NumHidden(), NumVisible(), &weight_velocity_);
  if (version == 1) {
    memory_.SetZero();
    for (const auto& [first, count] : {std::pair(0, NumVisible()), {NumVisible(), NumHidden()}}) {
      CuVector<float> velocity;
      ReadSized(is, binary, "a bias's velocity", count, &velocity);
      memory_.Row(kBiasVelocities).Range(first, count).CopyFromVec(velocity);
    }
  } else {
    ReadSized(is, binary, "the optimiser's memory", kRows, memory_.NumCols(), &memory_);
  }
  if ((version > 1 && ReadField<bool>(is, binary, "<Adam>")) != uses_adam)
    CUMATRIX_THROW << "the saved trainer has another optimiser";
  if (uses_adam)
    ReadSized(is, binary, "Adam's squares", NumHidden(), NumVisible(), &weight_squares_);
  if (version > 1) {
    momentum_power_ = ReadField<double>(is, binary, "<MomentumPower>");
    square_power_ = ReadField<double>(is, binary, "<SquarePower>");
  }
  has_hidden_centre_ = ReadField<bool>(is, binary, "<HiddenCentre>");
  ReadSized(is, binary, "the hidden centre", NumHidden(), &hidden_centre_);
}

}  // namespace kaldi::internal::rbm
