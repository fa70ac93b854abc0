#include "cudamatrix/rbm/packed-chains.h"

#include <cstring>

#include "cudamatrix/rbm/cpu-packed.h"
#include "cudamatrix/rbm/gpu/packed.h"
#include "matrix/random/generator.h"

namespace kaldi::internal::rbm {
namespace {

constexpr const char* kCall = "an RBM's chains";

int32 WordsFor(int32 units) { return static_cast<int32>(DivideRoundingUp(units, kWordUnits)); }

/// Keeps the room that it has, if that fits.
template <class T>
void Reserve(const Device& device, int32 rows, int64 cols, Storage<T>* room) {
  CheckLength(kCall, cols);
  if (room->span.device != &device || room->span.rows != rows || room->span.cols != cols)
    *room = {kCall, device, rows, static_cast<int32>(cols)};
}

void ReserveBits(const Device& device, int32 rows, int32 units, Storage<uint32>* room) {
  Reserve(device, WordsFor(units), DivideRoundingUp(rows, kBandRows) * kBandLanes, room);
  device.SetZero(room->span.data, room->span.Size() * sizeof(uint32));
}

bool HaveSameBytes(const Span<float>& a, const Span<float>& b) {
  if (a.rows != b.rows || a.cols != b.cols) return false;
  int32 row = 0;
  while (row < a.rows && std::memcmp(a.Row(row), b.Row(row), a.cols * sizeof(float)) == 0) ++row;
  return row == a.rows;
}

}  // namespace

bool PackedChains::Suit(const Rbm& model) {
  return model.IsBinary() && model.NumHidden() > 0 &&
         std::max(model.NumVisible(), model.NumHidden()) <= kMostCutUnits;
}

StateBits PackedChains::BitsOf(const Storage<uint32>& room) const {
  return {room.span.data, static_cast<int32>(DivideRoundingUp(rows_, kBandRows))};
}

bool PackedChains::Pack(const Rbm& model, const States& visible, const States& mask) {
  device_ = SpanOf(visible).device;
  rows_ = visible.NumRows();
  const Storage<int32> is_grey(kCall, *device_, 1, 1);
  device_->SetZero(is_grey.span.data, sizeof(int32));
  const auto pack = [&](const States& states, int32* grey, Storage<uint32>* room) {
    ReserveBits(*device_, rows_, model.NumVisible(), room);
    ForEachPosition<CuFamily>(
        {room->span, kCall},
        op::PackStates{Reading(states), SpanOf(states).Shape(), BitsOf(*room), grey});
  };
  pack(visible, is_grey.span.data, &visible_.states);
  mask.NumRows() > 0 ? pack(mask, nullptr, &mask_) : void(mask_ = {});
  ReserveBits(*device_, rows_, model.NumHidden(), &hidden_.states);
  int32 answer = 0;
  CopyBytes(Span<int32>{&answer, 1, 1, 1, &CpuDevice()}, is_grey.span);
  return is_packed_ = answer == 0;
}

void PackedChains::Use(const Rbm& model, const Biases& base) {
  const Span<float>& weights = SpanOf(model.Weights());
  const auto stride = static_cast<uint32>(weights.stride);
  hidden_.cut = {weights.data, weights.rows, weights.cols, stride, 1, model.HiddenBias().Data()};
  visible_.cut = {weights.data,
                  weights.cols,
                  weights.rows,
                  1,
                  stride,
                  model.VisibleBias().Data(),
                  base.Dim() > 0 ? base.Data() : nullptr};
  const int64 word_pair = device_->IsGpu() ? StepsOfWordPair(Gpu{}) : StepsOfWordPair(Cpu{});
  for (LayerRoom* room : {&hidden_, &visible_}) {
    CutLayer& cut = room->cut;
    Reserve(*device_, cut.Words(), cut.DepthWords() * word_pair, &room->steps);
    Reserve(*device_, cut.Words(), kWordUnits / 4, &room->fours);
    Reserve(*device_, cut.units, 1 + MostOutliers(cut.depth), &room->outliers);
    cut.steps = room->steps.span.data;
    cut.fours = room->fours.span.data;
    cut.outliers = room->outliers.span.data;
  }
  OnDevice(
      {weights, kCall},
      [&] {
        if (!HaveSameBytes(weights, SpanOf(weights_on_cpu_))) {
          weights_on_cpu_.Resize(0, 0);  // In case the cut is interrupted.
          CutWeights(Cpu{}, hidden_.cut, visible_.cut);
          weights_on_cpu_ = model.Weights().Mat();
        }
        for (const CutLayer* cut : {&hidden_.cut, &visible_.cut}) {
          for (int32 unit = 0; unit < cut->Words() * kWordUnits; ++unit) cut->TakeBias(unit);
        }
      },
      [&] { CutWeights(Gpu{}, hidden_.cut, visible_.cut); });
}

LayerDraw PackedChains::DrawOf(Layer layer) const {
  const bool is_hidden = layer == Layer::kHidden;
  return {RoomOf(layer).cut, rows_, BitsOf((is_hidden ? visible_ : hidden_).states),
          BitsOf(RoomOf(layer).states), is_hidden ? StateBits{} : BitsOf(mask_)};
}

void PackedChains::Run(const LayerDraw& draw, CuRand<float>* rand) const {
  const Job job{device_, {rows_, draw.layer.units}, kCall};
  GeneratorOf(rand).Next(device_, int64{rows_} * draw.layer.units, [&](const RandomSource& source) {
    OnDevice(CuFamily{}, job, [&](auto backend) { DrawLayer(backend, draw, source); });
  });
}

void PackedChains::Draw(Layer layer, CuRand<float>* rand, States* states, Betas betas) {
  LayerDraw draw = DrawOf(layer);
  draw.betas = betas;
  const bool needs_unpacking = states != nullptr && states->IsOnGpu() &&
                               !(states->NumCols() % 4 == 0 && Reading(*states).IsAligned(4, true));
  if (states != nullptr && !needs_unpacking) draw.states = SpanOf(*states);
  Run(draw, rand);
  if (needs_unpacking) Unpack(layer, states);
}

void PackedChains::RunWithGains(LayerDraw draw, CuRand<float>* rand, op::BlendTotal<double> sink) {
  Reserve(*device_, draw.given.bands, int64{kBandRows} * draw.GainsInRow(), &hidden_gains_);
  draw.gains = hidden_gains_.span.data;
  Run(draw, rand);
  const uint32 visible_terms = 4 * visible_.cut.Words();
  const op::GainOfSixteen term{draw.given,    visible_.cut.fours,
                               visible_terms, In<float>(draw.gains, draw.GainsInRow()),
                               draw.from,     draw.to};
  const CuRepeatable repeatable;
  TotalOfEachRow<CuFamily>(
      {device_, {rows_, visible_terms + DivideRoundingUp(draw.layer.units, kGroupUnits)}, kCall},
      op::SumOf<op::GainOfSixteen>{{}, term}, sink, Coordinates{});
}

void PackedChains::DrawForAnnealing(CuRand<float>* rand, Betas from, Betas to,
                                    CuVectorBase<double>* log_weights) {
  LayerDraw draw = DrawOf(Layer::kHidden);
  draw.from = from;
  draw.betas = draw.to = to;
  RunWithGains(draw, rand, {1, {SpanOf(*log_weights), 1}});
}

void PackedChains::DrawForSwaps(CuRand<float>* rand, Betas own, Betas partners,
                                const op::Ladder& ladder, CuVectorBase<double>* gains) {
  LayerDraw draw = DrawOf(Layer::kHidden);
  if (moved_.span.Empty()) ReserveBits(*device_, rows_, draw.layer.units, &moved_);
  draw.betas = draw.from = own;
  draw.to = partners;
  draw.moved = BitsOf(moved_);
  draw.ladder = ladder;
  RunWithGains(draw, rand, {1, {SpanOf(*gains), 0}});
}

void PackedChains::TakeSwaps(const int32* sources) {
  ForEachPosition<CuFamily>(
      {moved_.span, kCall},
      op::TakeSwappedStates{BitsOf(hidden_.states), BitsOf(moved_), sources, rows_});
}

void PackedChains::Unpack(Layer layer, States* states) const {
  MapOver<CuFamily>({SpanOf(*states), kCall}, op::UnpackStates{BitsOf(RoomOf(layer).states)},
                    Out<float>(SpanOf(*states)), Coordinates{});
}

}  // namespace kaldi::internal::rbm
