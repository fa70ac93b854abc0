#include "cudamatrix/profile.h"

#include <algorithm>
#include <iomanip>
#include <map>
#include <mutex>
#include <sstream>
#include <vector>

#include "cudamatrix/gpu/runtime.h"

namespace kaldi::internal {
namespace {

struct Record {
  double seconds = 0;
  int64 count = 0;
};

// It is never destroyed, since static objects may call during exit.
struct Profile {
  std::mutex mutex;
  std::map<std::string, Record> records;
};
Profile& TheProfile() {
  static auto* profile = new Profile;
  return *profile;
}

}  // namespace

void RecordInProfile(const Device* gpu, const char* name, const Timer& timer) noexcept {
  try {
    if (gpu != nullptr) {
      const gpu::ActiveGpu active(*gpu);
      if (gpu->IsCapturing()) return;
      gpu::AwaitStream();
    }
    const std::lock_guard lock(TheProfile().mutex);
    Record& record = TheProfile().records[name];
    record.seconds += timer.Elapsed();
    ++record.count;
  } catch (const std::exception& error) {
    KALDI_WARN << name << ": " << error.what();
  }
}

std::string ProfileText() {
  const std::lock_guard lock(TheProfile().mutex);
  std::vector<std::pair<std::string, Record>> records(TheProfile().records.begin(),
                                                      TheProfile().records.end());
  std::sort(records.begin(), records.end(),
            [](const auto& a, const auto& b) { return a.second.seconds > b.second.seconds; });
  std::ostringstream text;
  text << "GPU profile:\n     seconds   launches  call" << std::fixed;
  for (const auto& [name, record] : records) {
    text << '\n'
         << std::setw(12) << record.seconds << std::setw(11) << record.count << "  " << name;
  }
  return text.str();
}

}  // namespace kaldi::internal
