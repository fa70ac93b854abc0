#include "base/repeatable.h"

#include <utility>

namespace kaldi {
namespace {

thread_local bool is_repeatable = false;

}  // namespace

std::atomic<bool> CuRepeatable::was_ever_on_ = false;

CuRepeatable::CuRepeatable(bool is_on) : was_on_(std::exchange(is_repeatable, is_on)) {
  if (is_on && !was_ever_on_) was_ever_on_ = true;
}

CuRepeatable::~CuRepeatable() { is_repeatable = was_on_; }

bool CuRepeatable::IsOnInThisThread() { return is_repeatable; }

}  // namespace kaldi
