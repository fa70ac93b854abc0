// Searches the whole range of one variable after another, which solves any objective that is a sum
// of terms in one variable each. Intervals are halved where a lower value needs the least curvature
// (Swarzberg, Seront and Bersini, 1994), and parabolas refine the lowest dips.
#pragma once

#include "cudamatrix/swarm/methods/attempt.h"

namespace kaldi::internal::swarm {

class AxisSearch : public Attempt {
 public:
  /// The start is feasible. Each axis gets `rounds` iterations, and `offset` shifts its first grid.
  AxisSearch(const Space& space, Point start, int32 rounds, double offset)
      : space_(space), point_(std::move(start)), rounds_(rounds), offset_(offset) {}

  void Advance(Ledger* ledger) override;
  bool IsOver() const override { return axis_ == space_.Dim(); }
  std::vector<Ending> Endings() const override;
  void Transfer(SearchArchive* archive) override;

 private:
  struct Sample {
    double place, value;
  };

  Numbers FirstPlaces() const;
  Numbers NextPlaces() const;

  const Space& space_;
  Point point_;
  int32 rounds_, axis_ = 0, round_ = 0;
  double offset_;
  std::vector<Sample> samples_;  ///< Along the axis, in order.
};

}  // namespace kaldi::internal::swarm
