#include "cudamatrix/assignment/watch.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace kaldi::internal::assign {

bool Watch::Run(const std::function<void()>& work) {
  if (std::isinf(options_.time_limit) && !options_.progress) {
    work();
    return true;
  }
  thread_local Watch* current = nullptr;
  Watch* const outer = std::exchange(current, this);
  std::exception_ptr thrown;
  try {
    const InterruptionScope scope([] { return current->ShouldStop(); });
    work();
  } catch (const Interrupted&) {
    if (!is_late_) thrown = failure_ ? failure_ : std::current_exception();
  } catch (...) {
    thrown = std::current_exception();
  }
  current = outer;
  if (thrown) std::rethrow_exception(thrown);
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
