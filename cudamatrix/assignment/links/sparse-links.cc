#include "cudamatrix/assignment/links/sparse-links.h"

#include <numeric>

#include "base/interruption.h"

namespace kaldi::internal::assign {
namespace {

/// Turns counts into the places where each starts, with the total after the last.
template <class T>
int64 PlacesFromCounts(T* counts, int32 size) {
  int64 total = 0;
  for (int32 i = 0; i < size; ++i) total += std::exchange(counts[i], static_cast<T>(total));
  counts[size] = static_cast<T>(total);
  return total;
}

}  // namespace

SparseLinks::SparseLinks(const LinkModel& model, const Device& device, double seconds)
    : model_(model),
      scene_(model.ItsScene()),
      device_(device),
      seconds_(std::max(seconds, 0.3)),
      frames_(scene_.NumFrames()) {
  PointTrees trees = scene_.Trees();
  NodeArray<Place> places;
  NodeArray<uint8> split_axes;
  if (device.IsGpu()) {
    (places = {device, scene_.Size()}).CopyFrom(trees.places);
    (split_axes = {device, scene_.Size()}).CopyFrom(trees.split_axes);
    trees = {places.Data(), split_axes.Data()};
  }
  graph_.turn = static_cast<float>(model.Turn());
  ListAllLinks(trees);
  ListByHeads();
  ListAllTriplets(trees.places);
}

// Counting is a known share of all that must follow, so it stops at that share of the time.
void SparseLinks::EndIfLate(int32 frame, double share) {
  ThrowIfInterrupted();
  if (std::isinf(seconds_ * share)) return;
  device_.Synchronize();
  if (timer_.Elapsed() > share * seconds_) frames_ = frame + 1;
}

void SparseLinks::ListAllLinks(const PointTrees& trees) {
  const auto list = [&](bool only_counts) {
    for (int32 frame = 0; frame < frames_; ++frame) {
      ListLinks program{trees, {}, graph_, only_counts};
      for (int hop = 0; hop < kHops && model_.Reaches(frame, frame + hop + 1); ++hop)
        program.out[hop] = model_.StepsBetween(frame, frame + hop + 1);
      ForEachNode(device_, scene_.frames[frame].nodes, program);
      EndIfLate(frame, only_counts ? 0.2 : HUGE_VAL);
    }
  };
  graph_.first_out = (first_out_ = {device_, scene_.Size() + int64{1}}).Data();
  first_out_.SetZero();
  list(true);
  first_out_.OnHost(true, true, [&](int32* first) {
    const int64 total = PlacesFromCounts(first, scene_.Size());
    if (total > INT32_MAX) {
      CUMATRIX_THROW
          << "the detections have " << total << " candidate links, and the limit is "
          << "2^31 - 1; track fewer frames at a time, or give a smaller largest distance";
    }
    for (const Frame& frame : scene_.frames) first_of_frame_.push_back(first[frame.nodes.begin]);
    first_of_frame_.push_back(num_links_ = static_cast<int32>(total));
  });
  graph_.tails = (tails_ = {device_, num_links_}).Data();
  graph_.heads = (heads_ = {device_, num_links_}).Data();
  graph_.costs = (costs_ = {device_, num_links_}).Data();
  list(false);
}

// A frame's links in come from the two before it, so the frames can be sorted side by side.
void SparseLinks::ListByHeads() {
  if (device_.IsGpu()) heads_.CopyTo((heads_on_host_ = {CpuDevice(), num_links_}).Data());
  const int32* heads = (device_.IsGpu() ? heads_on_host_ : heads_).Data();
  const auto for_each_link_in = [&](const auto& visit) {
    ParallelFor(scene_.NumFrames(), [&](int64 frame) {
      const NodeRange nodes = scene_.frames[frame].nodes;
      for (int32 link = first_of_frame_[frame];
           link-- > first_of_frame_[std::max<int64>(frame - kHops, 0)];) {
        if (heads[link] >= nodes.begin && heads[link] < nodes.end) visit(link, heads[link]);
      }
    });
  };
  graph_.first_in = (first_in_ = {device_, scene_.Size() + int64{1}}).Data();
  graph_.ins = (ins_ = {device_, num_links_}).Data();
  first_in_.OnHost(false, true, [&](int32* first) {
    std::fill_n(first, scene_.Size() + int64{1}, 0);
    for_each_link_in([&](int32 /*link*/, int32 head) { ++first[head]; });
    std::partial_sum(first, first + scene_.Size() + 1, first);
    ins_.OnHost(false, true, [&](int32* ins) {
      for_each_link_in([&](int32 link, int32 head) { ins[--first[head]] = link; });
    });
  });
}

void SparseLinks::ListAllTriplets(const Place* places) {
  const auto list = [&](bool only_counts) {
    for (int32 frame = 0; frame < frames_; ++frame) {
      ListTriplets program{places, {}, {}, {}, graph_, only_counts};
      for (int on = 0; on < kHops && model_.Reaches(frame, frame + on + 1); ++on)
        program.out[on] = model_.StepsBetween(frame, frame + on + 1);
      for (int back = 0; back < kHops && model_.Reaches(frame - back - 1, frame); ++back) {
        program.in[back] = model_.StepsBetween(frame - back - 1, frame);
        program.in[back].nodes = scene_.frames[frame - back - 1].nodes;
        for (int on = 0; on < kHops && model_.Reaches(frame, frame + on + 1); ++on) {
          program.sequels[back][on] = model_.Sequels(model_.Elapsed(frame - back - 1, frame),
                                                     model_.Elapsed(frame, frame + on + 1));
        }
      }
      ForEachNode(device_, scene_.frames[frame].nodes, program);
      EndIfLate(frame, only_counts ? 0.65 : HUGE_VAL);
    }
  };
  graph_.first_triplet = (first_triplet_ = {device_, scene_.Size() + int64{1}}).Data();
  first_triplet_.SetZero();
  list(true);
  int64 total = 0;
  first_triplet_.OnHost(true, true,
                        [&](int64* first) { total = PlacesFromCounts(first, scene_.Size()); });
  graph_.triplets = (triplets_ = {device_, total}).Data();
  list(false);
}

Successors SparseLinks::HeadsOf(std::vector<int32> links) const {
  const int32* heads = (device_.IsGpu() ? heads_on_host_ : heads_).Data();
  for (int32& link : links) link = link == kNoLink ? -1 : heads[link];
  return links;
}

}  // namespace kaldi::internal::assign
