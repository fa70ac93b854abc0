#include "matrix/random/state-store.h"

#include <algorithm>

#include "base/kaldi-error.h"
#include "kernels/random/source.h"

namespace kaldi::internal {
namespace {

constexpr int64 kWordsPerState = 4;

ByteCopy FirstStates(int64 count, uint32* to, int64 to_size, const uint32* from, int64 from_size) {
  constexpr size_t kWord = sizeof(uint32);
  return {to, to_size * kWord, from, from_size * kWord, count * kWord, kWordsPerState};
}

}  // namespace

void StateStore::Use(const Device& device, int64 elements,
                     const std::function<void(const TauswortheTable&)>& draw) {
  const int64 count = std::min(DrawnCount(elements), max_states_);
  const bool on_gpu = IsOnGpu(buffer_.Owner());
  buffer_.MoveToCurrentStream();
  if (on_gpu && &device != buffer_.Owner() && (in_graph_ || !device.IsGpu())) {
    // The states stay where they are, and the fill borrows those that it needs.
    CheckNotCapturing(*buffer_.Owner(), "a fill from a generator on another device");
    const Buffer words("the generator's states", device, {kWordsPerState, count}, sizeof(uint32));
    const TauswortheTable borrowed{words.As<uint32>(), count};
    Prepare(*buffer_.Owner(), count);
    CopyOut(device, borrowed, count);
    draw(borrowed);
    CopyIn(device, borrowed.words, count);
    return;
  }

  const bool capturing = device.IsCapturing();
  const bool is_here = buffer_.Owner() == &device;
  in_graph_ = in_graph_ || (capturing && is_here);
  if (capturing) {
    // Seeding must not be replayed, or every replay would draw the same values.
    if (!is_here || count > seeded_) device.RunOutsideCapture([&] { Prepare(device, count); });
    in_graph_ = true;
  } else {
    Prepare(device, count);
  }
  draw(table_);
}

uint32* StateStore::ReadersOf(const TauswortheTable& lent) const {
  const bool is_own = IsOnGpu(buffer_.Owner()) && lent.words == table_.words;
  return is_own ? table_.words + kWordsPerState * table_.size : nullptr;
}

void StateStore::Reseed(uint64 seed, int64 max_states) {
  const bool on_gpu = IsOnGpu(buffer_.Owner()) && buffer_.Owner()->IsUsable();
  if (on_gpu && buffer_.Owner()->IsCapturing()) {
    CUMATRIX_THROW
        << "a generator on the GPU cannot be seeded while a CUDA graph is being captured";
  }
  if (on_gpu && max_states == max_states_) {
    seed_ = seed;
    buffer_.MoveToCurrentStream();
    buffer_.Owner()->SeedStates(table_, seed_, 0, seeded_);  // Now, as a graph may draw next.
  } else {
    *this = StateStore(seed, max_states);
  }
}

std::vector<uint32> StateStore::Export() const {
  std::vector<uint32> words(kWordsPerState * seeded_);
  buffer_.MoveToCurrentStream();
  CopyOut(CpuDevice(), {words.data(), seeded_}, seeded_);
  return words;
}

void StateStore::Import(const std::vector<uint32>& words) {
  const int64 count = static_cast<int64>(words.size()) / kWordsPerState;
  if (count == 0) return;
  buffer_.MoveToCurrentStream();
  Prepare(IsOnGpu(buffer_.Owner()) ? *buffer_.Owner() : CpuDevice(), count);
  CopyIn(CpuDevice(), words.data(), count);
}

void StateStore::Prepare(const Device& device, int64 count) {
  if (buffer_.Owner() != &device || count > table_.size) Reallocate(device, count);
  if (count > seeded_) device.SeedStates(table_, seed_, seeded_, count);
  seeded_ = std::max(seeded_, count);
}

void StateStore::Reallocate(const Device& device, int64 count) {
  if (in_graph_) {
    CUMATRIX_THROW << "a CUDA graph holds this generator's " << table_.size
                   << " states, so they cannot grow to " << count
                   << "; fill the largest target once before the capture";
  }
  int64 size = count > table_.size ? std::max(count, 2 * table_.size) : table_.size;
  if (device.IsGpu()) size = std::max(size, RandOptions::kDefaultMaxStates);
  size = std::min(size, max_states_);

  Buffer buffer("the generator's states", device, {kWordsPerState, size + 1}, sizeof(uint32));
  const TauswortheTable table{buffer.As<uint32>(), size};
  device.SetZero(table.words + kWordsPerState * size, sizeof(uint32));
  CopyOut(device, table, seeded_);
  device.Synchronize();  // RunOutsideCapture() will touch this memory from another stream.
  buffer_ = std::move(buffer);
  table_ = table;
}

void StateStore::CopyOut(const Device& device, const TauswortheTable& to, int64 count) const {
  if (count == 0) return;
  CopyBytes(device, *buffer_.Owner(),
            FirstStates(count, to.words, to.size, table_.words, table_.size));
}

void StateStore::CopyIn(const Device& device, const uint32* words, int64 count) {
  CopyBytes(*buffer_.Owner(), device, FirstStates(count, table_.words, table_.size, words, count));
}

}  // namespace kaldi::internal
