#include "util/streams/exit-duty.h"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <mutex>
#include <thread>
#include <vector>

#include "base/kaldi-error.h"

namespace kaldi::internal {

struct ExitDuty::Entry {
  Stage stage;
  std::function<void()> work;
  pid_t process = getpid();  // A forked child leaves its parent's files alone.
  std::thread::id thread = std::this_thread::get_id();
};

namespace {

struct Roster {
  std::mutex mutex;
  std::vector<std::weak_ptr<ExitDuty::Entry>> duties;
};

Roster& TheRoster() {
  static auto* const roster = new Roster;  // Never freed: it is used after static destructors.
  return *roster;
}

void DoDuties(ExitDuty::Stage stage) {
  std::unique_lock lock(TheRoster().mutex);
  const std::vector latest_first(TheRoster().duties.rbegin(), TheRoster().duties.rend());
  lock.unlock();
  for (const auto& duty : latest_first) {
    const auto entry = duty.lock();
    if (!entry || entry->stage != stage || entry->process != getpid()) continue;
    if (stage == ExitDuty::kKeepOutput || entry->thread == std::this_thread::get_id())
      entry->work();
  }
}

void FinishProcess(int status, void* /*unused*/) {
  if (status != 0) return;
  try {
    DoDuties(ExitDuty::kCheckInput);
    DoDuties(ExitDuty::kKeepOutput);
  } catch (const std::exception& error) {
    MessageLogger::Log() = MessageLogger(LogMessageEnvelope::kError, "exit", __FILE__, __LINE__)
                           << error.what();
    std::cout.flush();
    std::fflush(nullptr);
    _exit(255);
  }
}

// The first to be registered runs last, so a static object may still write in its destructor.
[[gnu::constructor(101)]] void WatchForExit() { on_exit(FinishProcess, nullptr); }

}  // namespace

ExitDuty::ExitDuty(Stage stage, std::function<void()> work)
    : entry_(new Entry{stage, std::move(work)}) {
  Roster& roster = TheRoster();
  const std::lock_guard lock(roster.mutex);
  std::erase_if(roster.duties, [](const auto& duty) { return duty.expired(); });
  roster.duties.push_back(entry_);
}

}  // namespace kaldi::internal
