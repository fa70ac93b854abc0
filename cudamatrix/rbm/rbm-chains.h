#pragma once

#include <iosfwd>
#include <vector>

#include "base/hidden.h"
#include "cudamatrix/rbm/rbm.h"
#include "cudamatrix/rbm/row-share.h"

namespace kaldi {
namespace internal::rbm {
class ModeFinder;
class PackedChains;
}  // namespace internal::rbm
namespace internal::op {
struct Ladder;
}

/// Markov chains for block Gibbs sampling, with parallel tempering if there are several
/// temperatures. They keep no model, so one that is being trained can change between calls.
class RbmChains {
 public:
  /// A chain starts at each row of `start`, at every temperature. The inverse temperatures are
  /// evenly spaced from 1 to 0. At 0 the visible units are independent, with `hottest_means`, or
  /// else those of `start`.
  RbmChains(const Rbm& model, const CuMatrixBase<float>& start, uint64 seed,
            int32 num_temperatures = 1, const CuVectorBase<float>* hottest_means = nullptr);

  int32 NumTemperatures() const { return visible_.NumRows() / NumOwn(); }

  /// Holds the visible units where `mask` is not 0 at their present values, in place of any held
  /// before. It has a row for each chain, or one for all. It must cover a categorical site whole.
  void Clamp(const CuMatrixBase<float>& mask);
  void Unclamp();

  /// Each sweep offers swaps between temperatures, draws the hidden layer, and then the visible.
  void Sweep(const Rbm& model, int32 count = 1);

  // The states at a temperature of 1, to read and not to change. The hidden ones are 0 until the
  // first sweep.
  CuSubMatrix<float> Visible() const { return visible_.RowRange(0, NumOwn()); }
  CuSubMatrix<float> Hidden() const { return hidden_.RowRange(0, NumOwn()); }
  /// The means that Visible() was drawn from, which make a smoother picture.
  void VisibleMeans(const Rbm& model, CuMatrixBase<float>* means) const;

  /// For each pair of adjacent temperatures, from the coldest: the share of swaps that were made
  /// since the chains were constructed or read. One near 0 calls for more temperatures.
  std::vector<double> SwapRates() const;
  /// How often since then a state has gone from the coldest level to the hottest and back, on
  /// average. Under 1, the chains have not forgotten their start, whatever their swap rates.
  double RoundTrips() const;

  /// What the next sweep depends on, apart from a clamp. Read takes chains of the same sizes.
  void Write(std::ostream& os, bool binary) const;
  void Read(std::istream& is, bool binary);

 private:
  friend class internal::rbm::ModeFinder;
  friend class RbmTrainer;

  int32 NumOwn() const { return share_.Count(); }
  /// Drops all but this rank's chains, before any sweep. Every rank must then call Write.
  void KeepOnly(const internal::rbm::RowShare& share);
  /// For the chains that visible_ has.
  void MakeRoom(int32 num_temperatures, int32 num_hidden);
  /// Calls draw(a generator, the first row, the rows) so that all of them get the next fill's
  /// words, where each row takes `per_row`.
  template <class Draw>
  void DrawLevels(int32 per_row, const Draw& draw);
  void DrawLayer(const RbmLayer& layer, const CuVectorBase<float>& bias,
                 CuMatrixBase<float>* inputs);
  void DrawUniforms();
  bool IsPackedFor(const Rbm& model);
  void SweepPacked(const Rbm& model, int32 count);
  void SweepTempered(const Rbm& model);
  internal::op::Ladder NextLadder() const;
  void ChooseSwaps();
  void ForgetSwaps();
  void ApplyClamp(CuMatrixBase<float>* visible) const;

  internal::rbm::RowShare share_;
  CuMatrix<float> visible_, hidden_;  // All the chains at one temperature, then at the next. Only
                                      // the first are kept up in hidden_.
  CuMatrix<float> mask_, clamped_;
  CuRand<float> rand_;
  internal::Hidden<internal::rbm::PackedChains> packed_;
  int32 failed_packs_ =
      0;  // One sweep makes every free unit 0 or 1, so a second means a grey clamp.

  // For tempering.
  int32 parity_ = 0;
  int64 offers_[2] = {0, 0};
  CuVector<float> base_, zeros_, uniforms_;
  CuMatrix<float> betas_;  // Each row's own, then its partner's at each parity.
  CuMatrix<float> hidden_inputs_;
  CuVector<double> gains_, swap_counts_, trip_counts_;
  CuArray<int32> sources_, legs_;
};

}  // namespace kaldi
