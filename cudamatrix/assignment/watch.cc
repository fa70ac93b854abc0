#include "cudamatrix/assignment/watch.h"

#include <algorithm>
#include <cmath>

namespace kaldi::internal::assign {

bool Watch::Run(const std::function<void()>& work) {
  if (std::isinf(options_.time_limit) && !options_.progress) {
    work();
    return true;
  }
  try {
    const InterruptionScope scope([this] { return ShouldStop(); });
    work();
  } catch (const Interrupted&) {
    if (!is_late_) std::rethrow_exception(failure_ ? failure_ : std::current_exception());
  }
  return !is_late_;
}

bool Watch::ShouldStop() {
  try {
    const auto is_matched = [](int32 col) { return col >= 0; };
    const auto pairs = columns == nullptr ? 0 : std::ranges::count_if(*columns, is_matched);
    if (options_.progress) options_.progress({matrices_solved, static_cast<int32>(pairs)});
  } catch (...) {
    failure_ = std::current_exception();  // A task of ParallelFor must not throw.
    return true;
  }
  is_late_ = timer_.Elapsed() >= options_.time_limit;
  return is_late_;
}

}  // namespace kaldi::internal::assign
