#include "cudamatrix/rbm/rbm-chains.h"

#include <utility>

#include "base/fields.h"
#include "cudamatrix/comm/collectives.h"
#include "cudamatrix/rbm/kinds.h"
#include "cudamatrix/rbm/nnet-format.h"
#include "cudamatrix/rbm/packed-chains.h"

namespace kaldi {

using namespace internal;
using namespace internal::rbm;

namespace {

constexpr int32 kChainsVersion = 1;

Matrix<float> LadderOf(int32 levels, int32 chains) {
  Matrix<float> betas(3, levels * chains);
  for (int32 level = 0; level < levels; ++level) {
    const auto set = [&](int32 row, int64 to_level) {
      const double beta = 1 - static_cast<double>(to_level) / (levels - 1);
      betas.Row(row).Range(level * chains, chains).Set(static_cast<float>(beta));
    };
    set(0, level);
    for (const int32 parity : {0, 1})
      set(1 + parity, op::Ladder{LowWord(levels), 1, LowWord(parity)}.PartnerOf(level));
  }
  return betas;
}

CuRand<float> ReadPhilox(std::istream& is, bool binary) {
  CuRand<float> rand(0);
  rand.Read(is, binary);
  if (rand.Options().engine != RandEngine::kPhilox)
    CUMATRIX_THROW << "the saved chains are damaged: their generator is not Philox";
  return rand;
}

/// Fills `tiled` with copies of `rows`.
void Tile(const States& rows, States* tiled) {
  if (rows.NumRows() == 1) return tiled->CopyRowsFromVec(rows.Row(0));
  for (int32 first = 0; first < tiled->NumRows(); first += rows.NumRows())
    tiled->RowRange(first, rows.NumRows()).CopyFromMat(rows);
}

}  // namespace

RbmChains::RbmChains(const Rbm& model, const CuMatrixBase<float>& start, uint64 seed,
                     int32 num_temperatures, const CuVectorBase<float>* hottest_means)
    : share_(start.NumRows()), rand_(seed, RandEngine::kPhilox), packed_(std::in_place) {
  CheckLayer("RbmChains", "visible", model.VisibleBias(), start);
  if (NumOwn() < 1 || num_temperatures < 1 || int64{NumOwn()} * num_temperatures > INT32_MAX) {
    CUMATRIX_THROW << "RbmChains: there are " << NumOwn() << " chains at " << num_temperatures
                   << " temperatures; each must be 1 or more, and their product under 2^31";
  }
  const int32 rows = NumOwn() * num_temperatures;
  visible_.Resize(rows, model.NumVisible(), kUndefined);
  Tile(start, &visible_);
  MakeRoom(num_temperatures, model.NumHidden());
  if (num_temperatures == 1) return;

  const CuRepeatable repeatable;
  CuVector<float> means(model.NumVisible(), kUndefined);
  means.AddRowSumMat(1 / static_cast<float>(NumOwn()), start, 0);
  if (hottest_means != nullptr) means.CopyFromVec(*hottest_means);
  base_ = BiasesFor(model.VisibleLayer(), means);
}

void RbmChains::MakeRoom(int32 num_temperatures, int32 num_hidden) {
  const int32 rows = visible_.NumRows();
  hidden_.Resize(rows, num_hidden);
  if (num_temperatures == 1) return;
  zeros_.Resize(num_hidden);
  uniforms_.Resize(rows);
  betas_ = LadderOf(num_temperatures, NumOwn());
  hidden_inputs_.Resize(rows, num_hidden);
  gains_.Resize(rows);
  sources_.Resize(rows);
  ForgetSwaps();
}

void RbmChains::KeepOnly(const RowShare& share) {
  if (share.Ranks().Size() == 1) return;
  const int32 levels = NumTemperatures();
  visible_ = share.Own(visible_, levels);
  share_ = share;
  MakeRoom(levels, hidden_.NumCols());
}

template <class Draw>
void RbmChains::DrawLevels(int32 per_row, const Draw& draw) {
  if (NumOwn() == share_.All()) return draw(&rand_, 0, visible_.NumRows());
  const CuRand<float> before(rand_);
  for (int32 level = 0; level < NumTemperatures(); ++level) {
    rand_ = before;
    rand_.SetFirstElement((int64{level} * share_.All() + share_.First()) * per_row);
    draw(&rand_, level * NumOwn(), NumOwn());
  }
}

void RbmChains::DrawLayer(const RbmLayer& layer, const Biases& bias, States* inputs) {
  DrawLevels(NumVariables(layer), [&](CuRand<float>* rand, int32 first, int32 rows) {
    CuSubMatrix<float> part = inputs->RowRange(first, rows);
    InputsToSamples(layer, bias, rand, &part);
  });
}

void RbmChains::DrawUniforms() {
  DrawLevels(1, [&](CuRand<float>* rand, int32 first, int32 rows) {
    CuSubVector<float> part = uniforms_.Range(first, rows);
    rand->RandUniform(&part);
  });
}

void RbmChains::ForgetSwaps() {
  offers_[0] = offers_[1] = 0;
  if (NumTemperatures() == 1) return;
  swap_counts_.Resize(visible_.NumRows());
  trip_counts_.Resize(NumOwn());
  legs_.Resize(visible_.NumRows());
  CuSubArray<int32>(legs_, 0, NumOwn()).Set(op::kWarming);
}

void RbmChains::Clamp(const CuMatrixBase<float>& mask) {
  if (mask.NumCols() != visible_.NumCols() || (mask.NumRows() != 1 && mask.NumRows() != NumOwn())) {
    ThrowMisfit("Clamp", SpanOf(mask), SpanOf(Visible()),
                "the mask needs the shape of the chains, or of one of them");
  }
  Unclamp();
  mask_.Resize(visible_.NumRows(), visible_.NumCols(), kUndefined);
  clamped_.Resize(visible_.NumRows(), visible_.NumCols(), kUndefined);
  Tile(mask, &mask_);
  Tile(Visible(), &clamped_);
  ApplyClamp(&visible_);
}

void RbmChains::Unclamp() {
  packed_->Forget();
  failed_packs_ = 0;
  mask_.Resize(0, 0);
  clamped_.Resize(0, 0);
}

void RbmChains::ApplyClamp(CuMatrixBase<float>* visible) const {
  if (mask_.NumRows() > 0) Change(visible, op::ClampUnit{}, Reading(mask_), Reading(clamped_));
}

void RbmChains::Sweep(const Rbm& model, int32 count) {
  if (count < 0) CUMATRIX_THROW << "Sweep: the count is " << count;
  CheckLayer("Sweep", "visible", model.VisibleBias(), visible_);
  CheckLayer("Sweep", "hidden", model.HiddenBias(), hidden_);
  if (visible_.IsOnGpu()) CheckNotCapturing(*SpanOf(visible_).device, "Sweep");
  for (; count > 0; --count) {
    if (IsPackedFor(model)) return SweepPacked(model, count);
    if (NumTemperatures() > 1) {
      SweepTempered(model);
    } else {
      model.SampleHidden(visible_, FromRow(share_.First(), model.HiddenLayer(), &rand_), &hidden_);
      model.SampleVisible(hidden_, FromRow(share_.First(), model.VisibleLayer(), &rand_),
                          &visible_);
    }
    ApplyClamp(&visible_);
  }
}

bool RbmChains::IsPackedFor(const Rbm& model) {
  const bool suits = PackedChains::Suit(model, NumTemperatures() > 1);
  if (!suits || !packed_->HasSitesOf(model)) packed_->Forget();
  if (suits && !packed_->IsPacked() && failed_packs_ < 2) {
    // Packed chains round the weights, so all ranks must sweep alike.
    if (comm::Any(share_.Ranks(), !packed_->Pack(model, visible_, mask_))) packed_->Forget();
    failed_packs_ = packed_->IsPacked() ? 0 : failed_packs_ + 1;
  }
  return packed_->IsPacked();
}

void RbmChains::SweepPacked(const Rbm& model, int32 count) {
  packed_->Use(model, base_);
  const bool is_tempered = NumTemperatures() > 1;
  packed_->Place({LowWord(share_.First()), LowWord(NumOwn()),
                  LowWord(is_tempered ? share_.All() - NumOwn() : 0)});
  const Betas betas(is_tempered ? betas_.RowData(0) : nullptr, 1);
  for (; count > 0; --count) {
    if (is_tempered) {
      DrawUniforms();
      packed_->DrawForSwaps(&rand_, betas, {betas_.RowData(1 + parity_), 1}, NextLadder(), &gains_);
      ChooseSwaps();
      packed_->TakeSwaps(sources_.Data());
    } else {
      packed_->Draw(Layer::kHidden, &rand_, count == 1 ? &hidden_ : nullptr);
    }
    packed_->Draw(Layer::kVisible, &rand_, count == 1 ? &visible_ : nullptr, betas);
  }
  CuSubMatrix<float> coldest = Hidden();
  if (is_tempered) packed_->Unpack(Layer::kHidden, &coldest);
}

void RbmChains::SweepTempered(const Rbm& model) {
  const Betas betas(betas_.RowData(0), 1), partners(betas_.RowData(1 + parity_), 1);
  const auto temper = [](const States& inputs, const Biases& bias, const Biases& base, Betas at,
                         States* tempered) {
    MapOver<CuTraits>({SpanOf(inputs), "Sweep"}, op::Temper{}, Out<float>(SpanOf(*tempered)),
                      Reading(inputs), Reading(bias), Reading(base), at);
  };
  InputsOf("Sweep", model, Layer::kHidden, visible_, &hidden_inputs_);
  AddRowTotals(&gains_, 1, 0, op::VisibleGain{}, visible_, Reading(model.VisibleBias()),
               Reading(base_), betas, partners);
  for (const auto& [at, sign] : {std::pair(partners, 1), {betas, -1}}) {
    temper(hidden_inputs_, model.HiddenBias(), zeros_, at, &hidden_);
    AddSummedLogWeights(&gains_, sign, 1, model.HiddenLayer(), zeros_, hidden_);
  }
  DrawUniforms();
  ChooseSwaps();
  // The visible states need not move, since the rest of the sweep sees only these inputs.
  hidden_.CopyRows(hidden_inputs_, sources_);
  temper(hidden_, model.HiddenBias(), zeros_, betas, &hidden_);
  DrawLayer(model.HiddenLayer(), zeros_, &hidden_);
  InputsOf("Sweep", model, Layer::kVisible, hidden_, &visible_);
  temper(visible_, model.VisibleBias(), base_, betas, &visible_);
  DrawLayer(model.VisibleLayer(), base_, &visible_);
}

op::Ladder RbmChains::NextLadder() const {
  return {LowWord(NumTemperatures()), LowWord(NumOwn()), LowWord(parity_)};
}

void RbmChains::ChooseSwaps() {
  ForEachPosition<CuTraits>(
      SpanOf(gains_), op::ChooseSwap{gains_.Data(), uniforms_.Data(), sources_.Data(), legs_.Data(),
                                     swap_counts_.Data(), trip_counts_.Data(), NextLadder()});
  ++offers_[parity_];
  parity_ ^= 1;
}

void RbmChains::VisibleMeans(const Rbm& model, CuMatrixBase<float>* means) const {
  model.VisibleMeans(Hidden(), means);
  ApplyClamp(means);
}

std::vector<double> RbmChains::SwapRates() const {
  const Vector<double> counts(swap_counts_);
  std::vector<double> rates;
  for (int32 level = 0; level + 1 < NumTemperatures(); ++level) {
    const auto offers = static_cast<double>(offers_[level % 2] * NumOwn());
    rates.push_back(offers == 0 ? 0 : counts.Range(level * NumOwn(), NumOwn()).Sum() / offers);
  }
  return rates;
}

double RbmChains::RoundTrips() const { return trip_counts_.Sum() / visible_.NumRows(); }

void RbmChains::Write(std::ostream& os, bool binary) const {
  WriteToken(os, binary, "<RbmChains>");
  WriteField(os, binary, "<Version>", kChainsVersion);
  WriteField(os, binary, "<Temperatures>", NumTemperatures());
  WriteField(os, binary, "<Parity>", parity_);
  WriteWhole(os, binary, rand_);
  share_.Write(os, binary, visible_, NumTemperatures());
  if (NumTemperatures() > 1) base_.Write(os, binary);
  WriteLastToken(os, binary, "</RbmChains>");
}

void RbmChains::Read(std::istream& is, bool binary) {
  ExpectToken(is, binary, "<RbmChains>");
  ExpectVersion(is, binary, "the saved chains", kChainsVersion);
  const auto levels = ReadField<int32>(is, binary, "<Temperatures>");
  if (levels != NumTemperatures()) {
    CUMATRIX_THROW << "the saved chains have " << levels << " temperatures, and these have "
                   << NumTemperatures();
  }
  const int32 parity = ReadField<int32>(is, binary, "<Parity>") & 1;
  CuRand<float> rand = ReadPhilox(is, binary);
  CuMatrix<float> visible;
  CuVector<float> base;
  ReadSized(is, binary, "the chains", levels * share_.All(), visible_.NumCols(), &visible);
  if (levels > 1) ReadSized(is, binary, "the chains' base", visible_.NumCols(), &base);
  ExpectToken(is, binary, "</RbmChains>");

  rand_ = std::move(rand);
  visible_.CopyFromMat(share_.Own(visible, levels));
  base_.CopyFromVec(base);
  hidden_.SetZero();
  parity_ = parity;
  ForgetSwaps();
  Unclamp();
}

}  // namespace kaldi
