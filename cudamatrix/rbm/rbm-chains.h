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

/// Markov chains for block Gibbs sampling, with parallel tempering if there are 2 or more
/// temperatures. They keep no model, so one that is being trained can change between calls.
class RbmChains {
 public:
  /// Starts a chain at each row of `start`, at every temperature. The inverse temperatures are
  /// evenly spaced from 1 to 0. At 0 the visible units are independent, with the means
  /// `hottest_means`. By default those are the means of `start`, so a start in one mode leads back
  /// to that mode.
  RbmChains(const Rbm& model, const CuMatrixBase<float>& start, uint64 seed,
            int32 num_temperatures = 1, const CuVectorBase<float>* hottest_means = nullptr);

  /// The number of temperatures.
  int32 NumTemperatures() const { return visible_.NumRows() / NumOwn(); }

  /// Holds the visible units at their present values where `mask` is not 0, in place of any earlier
  /// clamp. The mask has a row for each chain, or one row for all. It must cover all of a
  /// categorical site or none of it.
  void Clamp(const CuMatrixBase<float>& mask);
  /// Releases all the units.
  void Unclamp();

  /// Makes `count` sweeps. Each offers swaps between temperatures, then draws the hidden layer, and
  /// then the visible layer. After the first call it does not wait for the device, and with
  /// Bernoulli layers it does not allocate.
  void Sweep(const Rbm& model, int32 count = 1);

  /// The states at an inverse temperature of 1, which you must not change. The hidden ones are 0
  /// until the first sweep.
  CuSubMatrix<float> Visible() const { return visible_.RowRange(0, NumOwn()); }
  CuSubMatrix<float> Hidden() const { return hidden_.RowRange(0, NumOwn()); }
  /// The means that Visible() was drawn from, which make a smoother picture.
  void VisibleMeans(const Rbm& model, CuMatrixBase<float>* means) const;

  /// The fraction of swaps that were accepted for each pair of adjacent temperatures, from the
  /// coldest on, since the chains were constructed or read. A rate near 0 calls for more
  /// temperatures. But the rates can be high while no state crosses the whole range.
  std::vector<double> SwapRates() const;
  /// How many times since then, on average, a state has gone from the coldest temperature to the
  /// hottest and back. Below 1, the chains have not forgotten their start, whatever their swap
  /// rates are.
  double RoundTrips() const;

  /// Saves or restores all that the next sweep depends on, apart from a clamp. Read needs chains of
  /// the same sizes.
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
