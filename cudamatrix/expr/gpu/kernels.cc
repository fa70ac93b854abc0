#include "cudamatrix/expr/gpu/kernels.h"

#include <future>
#include <map>
#include <mutex>

#include "base/thread-pool.h"
#include "base/version.h"
#include "cudamatrix/expr/gpu/prelude.h"
#include "cudamatrix/expr/gpu/source.h"
#include "cudamatrix/gpu/card.h"
#include "cudamatrix/gpu/nvrtc.h"
#include "cudamatrix/gpu/runtime.h"
#include "util/disk-cache.h"

namespace kaldi::internal::fusion {
namespace {

std::optional<std::string> ImageOf(const std::string& source, int architecture) {
  constexpr int64 kMostCacheBytes = int64{256} << 20;
  const DiskCache cache(DiskCache::UsualFolder("kernels"), kMostCacheBytes);
  const std::string key = std::string(CumatrixVersion()) + '\n' + kPreludeDigest + '\n' +
                          gpu::CompilerSettings() + '\n' + std::to_string(architecture) + '\n' +
                          source;
  std::optional<std::string> image = cache.Find(key);
  if (image) return image;
  image = gpu::CompileForCard(kPreludeText + source, architecture);
  if (image) cache.Keep(key, *image);
  return image;
}

struct Entry {
  std::mutex mutex;
  bool is_found = false;
  /// Until it is loaded.
  std::optional<std::string> image;
  std::optional<gpu::LoadedKernel> kernel;
};

Entry& EntryOf(const std::string& source) {
  static std::mutex mutex;
  // Static objects may evaluate during exit.
  static auto& entries = *new std::map<std::pair<int32, std::string>, Entry>;
  const std::lock_guard lock(mutex);
  return entries[{gpu::ActiveDevice().GpuId(), source}];
}

}  // namespace

std::vector<const gpu::LoadedKernel*> KernelsOf(const std::vector<std::string>& sources) {
  const int architecture = gpu::Card::Current().Architecture();
  std::vector<Entry*> entries;
  std::vector<size_t> missing;
  for (const std::string& source : sources) {
    Entry& entry = *entries.emplace_back(&EntryOf(source));
    const std::lock_guard lock(entry.mutex);
    if (!entry.is_found) missing.push_back(entries.size() - 1);
  }
  std::vector<std::packaged_task<void()>> searches;
  searches.reserve(missing.size());
  for (const size_t index : missing) {
    searches.emplace_back([&, index] {
      Entry& entry = *entries[index];
      const std::lock_guard lock(entry.mutex);
      if (!entry.is_found) entry.image = ImageOf(sources[index], architecture);
      entry.is_found = true;
    });
  }
  ParallelFor(std::ssize(searches), [&](int64 s) { searches[s](); });
  for (std::packaged_task<void()>& search : searches) search.get_future().get();
  std::vector<const gpu::LoadedKernel*> kernels;
  for (Entry* entry : entries) {
    const std::lock_guard lock(entry->mutex);
    if (entry->image) entry->kernel.emplace(*entry->image, kKernelName);
    entry->image.reset();
    kernels.push_back(entry->kernel ? &*entry->kernel : nullptr);
  }
  return kernels;
}

}  // namespace kaldi::internal::fusion
