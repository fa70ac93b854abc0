#include "cudamatrix/rbm/packed-chains.h"

#include <cstring>

#include "cudamatrix/rbm/cpu-packed.h"
#include "cudamatrix/rbm/gpu/packed.h"
#include "matrix/random/generator.h"

namespace kaldi::internal::rbm {
namespace {

constexpr const char* kCall = "an RBM's chains";
constexpr int32 kWordFours = kWordUnits / 4;

int32 WordsFor(int32 units) { return static_cast<int32>(DivideRoundingUp(units, kWordUnits)); }

/// Keeps the room that it has, if that fits. Returns whether the room is new.
template <class T>
bool Reserve(const Device& device, int32 rows, int64 cols, Storage<T>* room) {
  CheckLength(kCall, cols);
  if (room->span.device == &device && room->span.rows == rows && room->span.cols == cols)
    return false;
  *room = {kCall, device, rows, static_cast<int32>(cols)};
  return true;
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

bool PackedChains::Suit(const Rbm& model, bool is_tempered) {
  const std::vector<int32>& sites = model.VisibleLayer().NumStates();
  const bool has_few_states =
      !sites.empty() && *std::max_element(sites.begin(), sites.end()) <= kMostPackedStates;
  const bool suits_sites =
      has_few_states && !is_tempered && model.HiddenUnits() == RbmUnits::kBernoulli;
  return (model.IsBinary() || suits_sites) && model.NumHidden() > 0 &&
         std::max(model.NumVisible(), model.NumHidden()) <=
             kMostCutUnits - (suits_sites ? 2 * kGroupUnits * kMostPackedStates : 0);
}

StateBits PackedChains::BitsOf(const Storage<uint32>& room) const {
  return {room.span.data, static_cast<int32>(DivideRoundingUp(rows_, kBandRows))};
}

bool PackedChains::Pack(const Rbm& model, const States& visible, const States& mask) {
  device_ = SpanOf(visible).device;
  rows_ = visible.NumRows();
  const Storage<int32> is_grey(kCall, *device_, 1, 1);
  device_->SetZero(is_grey.span.data, sizeof(int32));
  model.IsBinary() ? blocks_.reset() : void(blocks_.emplace(model.VisibleLayer()));
  const auto pack = [&](const States& given, int32* grey, Storage<uint32>* room) {
    const CuMatrix<float> arranged = blocks_ ? blocks_->Arranged(given) : CuMatrix<float>();
    const States& states = blocks_ ? arranged : given;
    ReserveBits(*device_, rows_, states.NumCols(), room);
    ForEachPosition<CuTraits>(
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
  if (blocks_) blocks_->Take(model);
  const States& all_weights = blocks_ ? blocks_->weights : model.Weights();
  const Span<float>& weights = SpanOf(all_weights);
  const auto stride = static_cast<uint32>(weights.stride);
  hidden_.cut = {weights.data, weights.rows, weights.cols, stride, 1, model.HiddenBias().Data()};
  visible_.cut = {weights.data,
                  weights.cols,
                  weights.rows,
                  1,
                  stride,
                  blocks_ ? blocks_->bias.Data() : model.VisibleBias().Data(),
                  base.Dim() > 0 ? base.Data() : nullptr};
  const int64 word_pair = device_->IsGpu() ? StepsOfWordPair(Gpu{}) : StepsOfWordPair(Cpu{});
  for (LayerRoom* room : {&hidden_, &visible_}) {
    CutLayer& cut = room->cut;
    Reserve(*device_, cut.Words(), cut.DepthWords() * word_pair, &room->steps);
    Reserve(*device_, cut.Words(), kWordFours, &room->fours);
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
          weights_on_cpu_ = all_weights.Mat();
        }
        for (const CutLayer* cut : {&hidden_.cut, &visible_.cut}) {
          for (int32 unit = 0; unit < cut->Words() * kWordUnits; ++unit) cut->TakeBias(unit);
        }
      },
      [&] { CutWeights(Gpu{}, hidden_.cut, visible_.cut); });
}

LayerDraw PackedChains::DrawOf(Layer layer) const {
  const bool is_hidden = layer == Layer::kHidden;
  return {RoomOf(layer).cut,
          rows_,
          BitsOf((is_hidden ? visible_ : hidden_).states),
          BitsOf(RoomOf(layer).states),
          is_hidden ? StateBits{} : BitsOf(mask_),
          places_};
}

void PackedChains::Run(const LayerDraw& draw, CuRand<float>* rand) const {
  const Job job{device_, {rows_, draw.layer.units}, kCall};
  GeneratorOf(rand).Next(device_, int64{rows_} * draw.layer.units, [&](const RandomSource& source) {
    OnDevice(CuTraits{}, job, [&](auto backend) { DrawLayer(backend, draw, source); });
  });
}

void PackedChains::Draw(Layer layer, CuRand<float>* rand, States* states, Betas betas) {
  if (blocks_ && layer == Layer::kVisible) {
    DrawVisibleSites(rand);
    if (states != nullptr) Unpack(layer, states);
    return;
  }
  LayerDraw draw = DrawOf(layer);
  draw.betas = betas;
  const bool needs_unpacking = states != nullptr && states->IsOnGpu() &&
                               !(states->NumCols() % 4 == 0 && Reading(*states).IsAligned(4, true));
  if (states != nullptr && !needs_unpacking) draw.states = SpanOf(*states);
  Run(draw, rand);
  if (needs_unpacking) Unpack(layer, states);
}

void PackedChains::DrawVisibleSites(CuRand<float>* rand) {
  const SiteBlocks& blocks = blocks_.value();
  const StateBits given = BitsOf(hidden_.states);
  const int32 count = blocks.first_groups.Dim() - 1;
  const int64 sites = int64{count} * kGroupUnits;
  if (Reserve(*device_, given.bands, kBandRows * sites, &choices_))
    device_->SetZero(choices_.span.data, choices_.span.Size());
  const SitesDraw draw{visible_.cut,
                       rows_,
                       given,
                       blocks.first_groups.Data(),
                       count,
                       static_cast<int32>(blocks.num_states.size()),
                       choices_.span.data,
                       places_.first / kBandRows};
  GeneratorOf(rand).Next(device_, rows_ * sites, [&](const RandomSource& source) {
    OnDevice(CuTraits{}, {device_, {rows_, sites}, kCall},
             [&](auto backend) { DrawSites(backend, draw, source); });
  });
  ForEachPosition<CuTraits>(
      {visible_.states.span, kCall},
      op::PackChoices{draw.choices, LowWord(sites), draw.first_groups, blocks.block_of_group.Data(),
                      BitsOf(visible_.states), BitsOf(mask_)});
}

void PackedChains::ReserveGains(int32 words, LayerDraw* draw) {
  draw->gains_stride = words * kWordFours;
  // A GPU skips the groups that are only padding.
  if (Reserve(*device_, draw->given.bands, int64{kBandRows} * draw->gains_stride, &gains_))
    device_->SetZero(gains_.span.data, gains_.span.Size() * sizeof(float));
  draw->gains = gains_.span.data;
}

void PackedChains::DrawForAnnealing(Layer layer, CuRand<float>* rand, Betas beta,
                                    const OwnBases& bases, bool gains_with_inputs) {
  LayerDraw draw = DrawOf(layer);
  draw.betas = beta;
  draw.own_bases = bases;
  draw.gains_with_inputs = gains_with_inputs;
  ReserveGains(visible_.cut.Words() + hidden_.cut.Words(), &draw);
  if (layer == Layer::kHidden) draw.gains += int64{visible_.cut.Words()} * kWordFours;
  Run(draw, rand);
}

void PackedChains::AddAnnealingGains(double factor, CuVectorBase<double>* log_weights) const {
  const int32 count = gains_.span.cols / kBandRows;
  AddRowTotals(log_weights, factor, 1, op::StoredGain{},
               CuSubMatrix<float>(Span<float>{gains_.span.data, rows_, count, count, device_}));
}

void PackedChains::DrawForSwaps(CuRand<float>* rand, Betas own, Betas partners,
                                const op::Ladder& ladder, CuVectorBase<double>* gains) {
  LayerDraw draw = DrawOf(Layer::kHidden);
  if (moved_.span.Empty()) ReserveBits(*device_, rows_, draw.layer.units, &moved_);
  draw.betas = draw.from = own;
  draw.to = partners;
  draw.moved = BitsOf(moved_);
  draw.ladder = ladder;
  ReserveGains(draw.layer.Words(), &draw);
  Run(draw, rand);
  const uint32 visible_terms = 4 * visible_.cut.Words();
  const op::GainOfSixteen term{draw.given,    visible_.cut.fours,
                               visible_terms, In<float>(draw.gains, draw.gains_stride),
                               own,           partners};
  const CuRepeatable repeatable;
  TotalOfEachRow<CuTraits>(
      {device_, {rows_, visible_terms + DivideRoundingUp(draw.layer.units, kGroupUnits)}, kCall},
      op::SumOf<op::GainOfSixteen>{{}, term}, op::BlendTotal<double>{1, {SpanOf(*gains), 0}},
      Coordinates{});
}

void PackedChains::TakeSwaps(const int32* sources) {
  ForEachPosition<CuTraits>(
      {moved_.span, kCall},
      op::TakeSwappedStates{BitsOf(hidden_.states), BitsOf(moved_), sources, rows_});
}

void PackedChains::Unpack(Layer layer, States* states) const {
  if (blocks_ && layer == Layer::kVisible) {
    return MapOver<CuTraits>(
        {SpanOf(*states), kCall},
        op::UnpackArranged{BitsOf(visible_.states), blocks_->place_of_unit.Data()},
        Out<float>(SpanOf(*states)), Coordinates{});
  }
  MapOver<CuTraits>({SpanOf(*states), kCall}, op::UnpackStates{BitsOf(RoomOf(layer).states)},
                    Out<float>(SpanOf(*states)), Coordinates{});
}

}  // namespace kaldi::internal::rbm
