// Each formula rounds where Kaldi's does, so that a seed gives the same values in both.
#include "base/scalar-rand.h"

#include <pthread.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <mutex>
#include <numbers>
#include <random>
#include <utility>

namespace kaldi {
namespace {

constexpr int64 kRandValues = int64{RAND_MAX} + 1;

uint64 lineage = 0;
std::atomic<uint64> forks_made{0};
thread_local uint64 latest_fork = 0;

[[gnu::constructor]] void FollowForks() {
  pthread_atfork([] { latest_fork = ++forks_made; }, nullptr,
                 [] { lineage = std::mt19937_64(lineage + latest_fork)(); });
}

/// The C library does not say whether srand was called, so this follows the sequence that rand()
/// has without it.
class UnseededSequence {
 public:
  UnseededSequence() { initstate_r(1, state_.data(), state_.size(), &data_); }

  /// False for good once a value is not among the next, of which the program may have taken some.
  bool GoesOnWith(int value) {
    constexpr int kMostSkipped = 1 << 16;
    for (int skipped = 0; is_followed_ && skipped < kMostSkipped; ++skipped) {
      int32 next = 0;
      random_r(&data_, &next);
      if (next == value) return true;
    }
    return is_followed_ = false;
  }

 private:
  alignas(int32) std::array<char, 128> state_{};
  random_data data_{};
  bool is_followed_ = true;
};

struct Polar {
  float radius, angle;
};

Polar BoxMuller(RandomState* state) {
  const float radius = std::sqrt(-2 * std::log(RandUniform(state)));
  return {radius, static_cast<float>(2 * std::numbers::pi * RandUniform(state))};
}

}  // namespace

uint64 internal::ProcessLineage() { return lineage; }

RandomState::RandomState() : seed(static_cast<unsigned>(Rand()) + 27437) {}

int Rand(RandomState* state) {
  if (state != nullptr) return rand_r(&state->seed);
  static std::mutex mutex;
  static UnseededSequence unseeded;
  const std::lock_guard lock(mutex);
  const int value = std::rand();
  if (!unseeded.GoesOnWith(value) || lineage == 0) return value;
  static std::mt19937_64 of_child;
  static uint64 seeded_for = 0;
  if (std::exchange(seeded_for, lineage) != lineage) of_child.seed(lineage);
  return static_cast<int>(of_child() % kRandValues);
}

int32 RandInt(int32 first, int32 last, RandomState* state) {
  if (first > last) CUMATRIX_THROW << "RandInt: no number is from " << first << " to " << last;
  if (first == last) return first;
  const int64 choices = int64{last} - first + 1;
  int64 draw = Rand(state);
  if (choices > kRandValues) draw = draw * kRandValues + Rand(state);
  return static_cast<int32>(first + draw % choices);
}

bool WithProb(float prob, RandomState* state) {
  constexpr int kStep = 128;
  constexpr auto kValues = static_cast<BaseFloat>(kRandValues);
  // The slack allows for the caller's rounding.
  if (!(prob >= 0 && prob <= 1.1)) CUMATRIX_THROW << "WithProb: " << prob << " is not from 0 to 1";
  if (prob == 0 || prob == 1) return prob == 1;
  // A chance too small for one draw is a product of larger ones.
  for (; prob * kValues < kStep; prob *= kStep) {
    if (Rand(state) >= RAND_MAX / kStep) return false;
  }
  return static_cast<BaseFloat>(Rand(state)) < prob * kValues;
}

float RandUniform(RandomState* state) {
  constexpr float kBelowOne = 1 - 0x1p-24F;
  return std::min(static_cast<float>((Rand(state) + 1.0) / (kRandValues + 1.0)), kBelowOne);
}

float RandGauss(RandomState* state) {
  const Polar point = BoxMuller(state);
  return point.radius * std::cos(point.angle);
}

void RandGauss2(float* a, float* b, RandomState* state) {
  const Polar point = BoxMuller(state);
  *a = point.radius * std::cos(point.angle);
  *b = point.radius * std::sin(point.angle);
}

void RandGauss2(double* a, double* b, RandomState* state) {
  float first = 0, second = 0;
  RandGauss2(&first, &second, state);
  *a = first;
  *b = second;
}

int32 RandPoisson(float lambda, RandomState* state) {
  if (!(lambda >= 0 && lambda <= 1e9F)) {
    CUMATRIX_THROW << "RandPoisson: the mean must be from 0 to 1e9, not " << lambda;
  }
  // Knuth's method needs exp(-mean) as a float, so a larger mean is a sum of parts.
  constexpr double kLargestPart = 87;
  int32 count = 0;
  double rest = lambda;
  do {
    const float limit = std::exp(-static_cast<float>(std::min(rest, kLargestPart)));
    for (float product = RandUniform(state); product > limit; product *= RandUniform(state)) {
      ++count;
    }
    rest -= kLargestPart;
  } while (rest > 0);
  return count;
}

}  // namespace kaldi
