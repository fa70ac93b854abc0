#include "base/timer.h"

#include <cstdlib>
#include <map>
#include <mutex>
#include <string>

#include "base/kaldi-error.h"

namespace kaldi {
namespace {

struct Totals {
  std::mutex mutex;
  std::map<std::string, double> seconds;
};

Totals& TheTotals() {
  static auto* const totals = new Totals;  // Never freed: static destructors may be profiled.
  return *totals;
}

void LogTotals() {
  const std::lock_guard lock(TheTotals().mutex);
  for (const auto& [name, seconds] : TheTotals().seconds) {
    KALDI_LOG << "Time taken in " << name << " is " << seconds << "s.";
  }
}

}  // namespace

Profiler::~Profiler() {
  const std::lock_guard lock(TheTotals().mutex);
  if (TheTotals().seconds.empty()) std::atexit(LogTotals);
  TheTotals().seconds[name_] += timer_.Elapsed();
}

}  // namespace kaldi
