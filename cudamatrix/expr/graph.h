// The trees of one evaluation as a list, with their structure apart from their data.
#pragma once

#include <string>
#include <vector>

#include "cudamatrix/expr/node.h"

namespace kaldi::internal::fusion {

constexpr size_t kMostOperations = 4096, kMostArrays = 64, kMostDraws = 32;

constexpr int64 kLongStep = int64{1} << 26;

/// Indexes in the list that the holder is in, of things that come before it.
using Indexes = std::array<int16, kMostArguments>;

/// A Node with no data. It has no padding, so its bytes can be compared.
struct Term {
  int64 rows, cols;
  Operation operation;
  /// The index of its number, its input or its fill.
  int16 source;
  Indexes arguments;
  int32 is_open;
  /// The Type of its input.
  int32 type;
};

struct Result {
  int64 rows, cols;  ///< Of the target, turned to lie as the term does.
  int64 term;
  int32 is_turned, type;
  /// A bit for each input that is the target itself, and for each that overlaps it in another way.
  uint64 same_inputs, overlapping_inputs;
};

/// All that a plan depends on.
struct Structure {
  struct Setting {
    bool is_double = false;
    /// Whether draws come from Tausworthe's states, which must be visited in order.
    bool has_states = false;
    /// Whether a total over everything does visit them in order.
    bool totals_follow_states = false;
    /// Whether a stride, or the number of states, reaches kLongStep.
    bool has_long_steps = false;
    int32 gpu_id = -1;
    /// Passes are joined only if their rows are no longer than this.
    int32 most_joined_cols = 0;

    bool IsOnGpu() const { return gpu_id >= 0; }
  };

  std::string Key() const;

  std::vector<Term> terms;
  std::vector<Result> results;
  Setting setting;
};

class Graph {
 public:
  Graph();

  /// `value` must outlive this.
  void Add(const Expr& value, const View& target, bool is_turned);
  /// Call it after the last Add.
  void Finish();

  Structure structure;
  std::vector<double> numbers;
  std::vector<View> inputs, targets;
  /// In the order of their fills.
  std::vector<const Node*> draws;
  /// Where its operands and targets are.
  const Device* device = &CpuDevice();

 private:
  void SurveyMemory();
  int16 IndexOf(const std::shared_ptr<const Node>& node);
  int16 Append(const Node& node);

  /// The terms of nodes that have more than one owner, of inputs, and of draws.
  std::vector<std::pair<const Node*, int16>> shared_;
  std::vector<int16> input_terms_, draw_terms_;
};

}  // namespace kaldi::internal::fusion
