#include "cudamatrix/expr/gpu/kernels.h"

#include <algorithm>
#include <future>
#include <map>
#include <mutex>

#include "base/thread-pool.h"
#include "base/version.h"
#include "cudamatrix/expr/gpu/source.h"
#include "cudamatrix/gpu/card.h"
#include "cudamatrix/gpu/nvrtc.h"
#include "cudamatrix/gpu/runtime.h"
#include "util/disk-cache.h"

namespace kaldi::internal::fusion {
namespace {

/// The kernel's name, a line's end, and its image. With no instance it is kKernelName.
std::optional<std::string> NamedImageOf(const Prelude& prelude, const std::string& source,
                                        const std::string& instance, int architecture) {
  constexpr int64 kMostCacheBytes = int64{256} << 20;
  const DiskCache cache(DiskCache::UsualFolder("kernels"), kMostCacheBytes);
  const std::string key = std::string(CumatrixVersion()) + '\n' + prelude.digest + '\n' +
                          gpu::CompilerSettings() + '\n' + std::to_string(architecture) + '\n' +
                          instance + '\n' + source;
  if (std::optional<std::string> kept = cache.Find(key)) return kept;
  std::string name = instance.empty() ? kKernelName : instance;
  std::optional<std::string> image =
      gpu::CompileForCard(prelude.text + source, architecture, instance.empty() ? nullptr : &name);
  if (image) cache.Keep(key, image->insert(0, name + '\n'));
  return image;
}

class Entry {
 public:
  /// On the active GPU.
  static Entry& Of(const std::string& source, const std::string& instance) {
    static std::mutex mutex;
    // Static objects may evaluate during exit.
    static auto& entries = *new std::map<std::tuple<int32, std::string, std::string>, Entry>;
    const std::lock_guard lock(mutex);
    return entries[{gpu::ActiveDevice().GpuId(), instance, source}];
  }

  bool IsFound() {
    const std::lock_guard lock(mutex_);
    return is_found_;
  }

  /// It needs no GPU, so any thread can do it.
  void Find(const Prelude& prelude, const std::string& source, const std::string& instance,
            int architecture) {
    const std::lock_guard lock(mutex_);
    if (!is_found_) named_image_ = NamedImageOf(prelude, source, instance, architecture);
    is_found_ = true;
  }

  const gpu::LoadedKernel* Loaded() {
    const std::lock_guard lock(mutex_);
    if (named_image_) {
      const size_t end = named_image_->find('\n');
      kernel_.emplace(named_image_->substr(end + 1), named_image_->substr(0, end).c_str());
    }
    named_image_.reset();
    return kernel_ ? &*kernel_ : nullptr;
  }

 private:
  std::mutex mutex_;
  bool is_found_ = false;
  /// Until it is loaded.
  std::optional<std::string> named_image_;
  std::optional<gpu::LoadedKernel> kernel_;
};

}  // namespace

std::vector<const gpu::LoadedKernel*> KernelsOf(const std::vector<std::string>& sources) {
  const int architecture = gpu::Card::Current().Architecture();
  std::vector<Entry*> entries;
  std::vector<std::packaged_task<void()>> searches;
  for (const std::string& source : sources) {
    Entry* entry = entries.emplace_back(&Entry::Of(source, ""));
    if (!entry->IsFound())
      searches.emplace_back([=, &source] { entry->Find(kPrelude, source, "", architecture); });
  }
  ParallelFor(std::ssize(searches), [&](int64 s) { searches[s](); });
  for (std::packaged_task<void()>& search : searches) search.get_future().get();
  std::vector<const gpu::LoadedKernel*> kernels(entries.size());
  std::ranges::transform(entries, kernels.begin(), &Entry::Loaded);
  return kernels;
}

const gpu::LoadedKernel* KernelOf(const Prelude& prelude, const std::string& source,
                                  const std::string& instance) {
  Entry& entry = Entry::Of(source, instance);
  entry.Find(prelude, source, instance, gpu::Card::Current().Architecture());
  return entry.Loaded();
}

}  // namespace kaldi::internal::fusion
