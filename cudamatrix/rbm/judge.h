#pragma once

#include <iosfwd>

#include "cudamatrix/rbm/fit-plan.h"
#include "cudamatrix/rbm/reporter.h"

namespace kaldi::internal::rbm {

/// Tracks a run's likelihood, and keeps its best model. It judges the running average of the
/// parameters, which lacks the noise of the latest updates.
class Judge {
 public:
  /// Both must outlive it.
  Judge(const FitPlan& plan, const Reporter& reporter);

  /// Whether there is a judgement after these updates, if there was a report after the earlier
  /// ones.
  bool IsDue(int64 earlier, int64 updates) const;
  /// Is called after each update.
  void Follow(const Rbm& model, int64 updates);
  /// Fills in the report's likelihoods. The weights of separate modes are set in `model` too.
  void Assess(const RowShare& share, const States& chains, Rbm* model, RbmReport* report);
  /// The model to keep, and its verdict.
  Rbm Conclude(const Rbm& last, RbmVerdict* verdict) const;

  void Write(std::ostream& os, bool binary) const;
  /// A checkpoint with no judge starts one at `model`.
  void Read(std::istream& is, bool binary, const Rbm& model);

 private:
  struct Candidate {
    Rbm model;
    int32 epoch = -1;  ///< Until one is judged.
    double log_z = 0, log_z_error = 0;
    double score = -portable::kInfinity<double>;
  };

  enum class Stage {
    kTracked,   ///< The modes are balanced roughly.
    kFinished,  ///< They are balanced with care, and the model gets its landmarks.
    kAsItIs     ///< The model does not change.
  };

  /// Finds log Z and the score.
  void Weigh(const MatrixBase<float>& chains, Stage stage, Candidate* candidate) const;
  void Anneal(const MatrixBase<float>& chains, Stage stage, Candidate* candidate) const;
  const Matrix<float>& ScoredRows() const;
  double ScoreOn(const Matrix<float>& rows, const Candidate& candidate) const;
  /// The standard error of the difference of two scores.
  double ErrorOfDifference(const Candidate& a, const Candidate& b) const;
  Candidate Choose(const Rbm& last) const;
  Candidate IndependentUnits() const;

  const FitPlan& plan_;
  const Reporter& reporter_;
  Rbm average_;
  Candidate latest_, best_;
};

}  // namespace kaldi::internal::rbm
