// Keeps a linear assignment's time limit and reports its progress, wherever its loops check for an
// interruption.
#pragma once

#include <exception>

#include "base/interruption.h"
#include "base/timer.h"
#include "cudamatrix/assignment/linear-assignment.h"

namespace kaldi::internal::assign {

class Watch {
 public:
  explicit Watch(const AssignmentOptions& options) : options_(options) {}

  /// False if time ran out first.
  bool Run(const std::function<void()>& work);

  int32 matrices_solved = 0;
  const std::vector<int32>* columns = nullptr;  ///< Of the matching in hand, if there is one.

 private:
  bool ShouldStop();

  const AssignmentOptions& options_;
  const Timer timer_;
  bool is_late_ = false;
  std::exception_ptr failure_;  // Of the callback.
};

}  // namespace kaldi::internal::assign
