#pragma once

#include <iosfwd>
#include <optional>

#include "kernels/random/source.h"
#include "matrix/random/engine-names.h"
#include "matrix/random/fill-count.h"
#include "matrix/random/state-store.h"

namespace kaldi::internal {

/// A stream of random fills, for targets on any device. One thread may use it at a time.
class Generator {
 public:
  explicit Generator(const RandOptions& options);
  Generator(const Generator& other);
  Generator& operator=(const Generator&) = delete;

  /// The generator of the calling thread. Its first seed comes from rand(), unless the caller is
  /// about to replace that seed. Until it is seeded, a forked child's has a stream of its own.
  static Generator& OfThisThread(bool about_to_seed = false);

  const RandOptions& Options() const { return options_; }
  size_t StateBytes() const { return states_.Bytes(); }
  int64 FirstElement() const { return first_element_; }
  /// Whether a CUDA graph has been given the address of its state.
  bool IsInGraph() const { return calls_.IsInGraph() || states_.IsInGraph(); }
  uint32* ReadersOf(const RandomSource& source) const { return states_.ReadersOf(source.table); }

  void Restart(const RandOptions& options);
  /// It keeps the other options.
  void RestartFrom(uint64 seed) { Restart({seed, options_.engine, options_.max_states}); }
  void SetFirstElement(int64 index);

  /// Calls draw(source) for the next fill. `device` is null if there are no elements.
  template <class Draw>
  void Next(const Device* device, int64 elements, const Draw& draw) {
    if (options_.engine == RandEngine::kPhilox) {
      if (elements == 0) return calls_.Increment();  // A shard must keep step with the others.
      calls_.Use(*device, [&](uint64 call, const uint64* counted) {
        draw(RandomSource{RandEngine::kPhilox, {}, options_.seed, call, first_element_, counted});
      });
    } else if (elements > 0) {
      states_.Use(*device, elements, [&draw](const TauswortheTable& table) {
        draw(RandomSource{RandEngine::kTausworthe, table, 0, 0, 0});
      });
    }
  }

  void Write(std::ostream& os, bool binary) const;
  /// Changes nothing if the input is damaged.
  void Read(std::istream& is, bool binary);

 private:
  RandOptions options_;
  FillCount calls_;
  int64 first_element_ = 0;
  StateStore states_;
  /// Until it is seeded: the process whose stream it has, by its line of forks.
  std::optional<uint64> lineage_;
};

}  // namespace kaldi::internal
