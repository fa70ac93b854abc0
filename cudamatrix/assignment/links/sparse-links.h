// The graph of a scene's candidate links, on a device.
#pragma once

#include "base/timer.h"
#include "cudamatrix/assignment/links/link-model.h"
#include "cudamatrix/assignment/links/node-runner.h"

namespace kaldi::internal::assign {

class SparseLinks {
 public:
  SparseLinks(const LinkModel& model, const Device& device, double seconds);

  /// False if `seconds` were too few, so that later frames lack links or triplets.
  bool IsWhole() const { return frames_ == scene_.NumFrames(); }

  const LinkGraph& Graph() const { return graph_; }
  int32 NumLinks() const { return num_links_; }
  /// From each node's link out.
  Successors HeadsOf(std::vector<int32> links) const;

 private:
  void EndIfLate(int32 frame, double share);
  void ListAllLinks(const PointTrees& trees);
  void ListByHeads();
  void ListAllTriplets(const Place* places);

  const LinkModel& model_;
  const Scene& scene_;
  const Device& device_;
  const Timer timer_;
  const double seconds_;
  int32 frames_;
  NodeArray<int32> first_out_, first_in_, tails_, heads_, ins_;
  NodeArray<float> costs_;
  NodeArray<int64> first_triplet_;
  NodeArray<Triplet> triplets_;
  std::vector<int32> first_of_frame_;  ///< The first link out of each, and then their number.
  NodeArray<int32> heads_on_host_;     ///< If the device is a GPU.
  int32 num_links_ = 0;
  LinkGraph graph_{};
};

}  // namespace kaldi::internal::assign
