#include "cudamatrix/gpu/index-faults.h"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <utility>
#include <vector>

#include "cudamatrix/gpu/cuda-support.h"
#include "kernels/ops/index-guard.h"

namespace kaldi::internal::gpu {
namespace {

constexpr int kPlaces = 1024;  // Further threads use the shared one.

struct Places {
  IndexFault* shared = nullptr;
  std::mutex mutex;
  std::vector<IndexFault*> vacant;
};

Places& ThePlaces() {
  static auto* const places = new Places;  // Never freed: static objects may work during exit.
  return *places;
}

thread_local IndexFault* own_place = nullptr;

bool TakeNote(IndexFault* place) {
  const std::atomic_ref is_noted(place->is_noted);
  return is_noted.load(std::memory_order_acquire) != 0 && is_noted.exchange(0) != 0;
}

}  // namespace

void MakePlacesForIndexFaults() {
  void* memory = nullptr;
  Check(cudaMallocHost(&memory, kPlaces * sizeof(IndexFault)), "pinning memory");
  Places& places = ThePlaces();
  places.shared = static_cast<IndexFault*>(memory);
  std::fill_n(places.shared, kPlaces, IndexFault{});
  for (int i = 1; i < kPlaces; ++i) places.vacant.push_back(places.shared + i);
}

IndexFault* PlaceForIndexFault(bool for_graph) {
  Places& places = ThePlaces();
  if (for_graph) return places.shared;
  if (own_place != nullptr) return own_place;
  const std::lock_guard lock(places.mutex);
  if (places.vacant.empty()) return places.shared;
  own_place = places.vacant.back();
  places.vacant.pop_back();
  return own_place;
}

void ReleasePlaceForIndexFaults() {
  IndexFault* const place = std::exchange(own_place, nullptr);
  if (place == nullptr) return;
  Places& places = ThePlaces();
  const std::lock_guard lock(places.mutex);
  if (TakeNote(place)) {
    *places.shared = *place;
    std::atomic_ref(places.shared->is_noted).store(1, std::memory_order_release);
  }
  places.vacant.push_back(place);
}

void ThrowNotedIndexFault() {
  for (IndexFault* place : {own_place, ThePlaces().shared}) {
    if (place == nullptr || !TakeNote(place)) continue;
    place->rule.Refuse(
        {static_cast<int32>(LowWord(place->entry)), static_cast<int32>(HighWord(place->entry))});
  }
}

}  // namespace kaldi::internal::gpu
