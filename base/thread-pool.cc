#include "base/thread-pool.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <cstdlib>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>

#include "base/interruption.h"
#include "base/kaldi-error.h"
#include "base/number-text.h"

namespace kaldi {
namespace {

constexpr int32 kMaxThreads = 1024;

int32 DefaultThreadCount() {
  const char* setting = std::getenv("CUMATRIX_NUM_THREADS");
  if (setting != nullptr && *setting != '\0') {
    const auto count = internal::ParseNumber<int32>(setting);
    if (!count || *count < 1 || *count > kMaxThreads) {
      CUMATRIX_THROW << "CUMATRIX_NUM_THREADS must be 1 to " << kMaxThreads << ", not "
                     << internal::Quoted(setting);
    }
    return *count;
  }
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

std::atomic<int32>& ThreadCount() {
  static std::atomic<int32> count{DefaultThreadCount()};
  return count;
}

thread_local bool is_in_task = false;

struct Job {
  int64 count;
  const std::function<void(int64)>& task;
  /// A job within a task cannot throw, so it always runs to its end.
  const bool may_stop = !is_in_task;
  internal::InterruptionScope* const scope = internal::InterruptionScope::Current();
  std::atomic<int64> next{0};

  void Work() {
    const bool was_in_task = std::exchange(is_in_task, true);
    for (int64 index = next++; index < count; index = next++) {
      if (may_stop && internal::IsInterrupted()) break;
      task(index);
    }
    is_in_task = was_in_task;
  }
};

// Workers sleep and never spin, because tools share their cores in pipelines. The caller works too,
// and waits only for workers that have joined, so a slow wake-up costs nothing.
class ThreadPool {
 public:
  // Returns false, having done nothing, if the pool is busy or this is a forked child.
  bool TryRun(Job& job, int32 helpers) {
    if (getpid() != owner_) return false;
    std::unique_lock lock(mutex_);
    if (job_ != nullptr) return false;
    StartWorkers(helpers);
    job_ = &job;
    vacancies_ = helpers;
    lock.unlock();
    for (int32 i = 0; i < helpers; ++i) job_posted_.notify_one();
    job.Work();
    lock.lock();
    vacancies_ = 0;
    constexpr std::chrono::milliseconds kPause(internal::kMillisecondsBetweenChecks);
    while (!helper_left_.wait_for(lock, kPause, [this] { return helping_ == 0; })) {
      lock.unlock();
      internal::IsInterrupted();  // Only this thread can find that out for the helpers.
      lock.lock();
    }
    job_ = nullptr;
    return true;
  }

 private:
  void StartWorkers(int32 wanted) {
    try {
      for (; workers_ < wanted; ++workers_) std::thread([this] { Serve(); }).detach();
    } catch (const std::system_error&) {
      return;  // The system's limit on threads only makes the job slower.
    }
  }

  [[noreturn]] void Serve() {
    std::unique_lock lock(mutex_);
    while (true) {
      job_posted_.wait(lock, [this] { return vacancies_ > 0; });
      --vacancies_;
      ++helping_;
      Job* job = job_;
      lock.unlock();
      internal::InterruptionScope::Follow(job->scope);
      job->Work();
      lock.lock();
      if (--helping_ == 0) helper_left_.notify_one();
    }
  }

  const pid_t owner_ = getpid();
  std::mutex mutex_;
  std::condition_variable job_posted_, helper_left_;
  Job* job_ = nullptr;
  int32 workers_ = 0, vacancies_ = 0, helping_ = 0;
};

ThreadPool& Pool() {
  static auto* const pool = new ThreadPool;  // Never freed: its workers outlive main().
  return *pool;
}

}  // namespace

int32 GetNumCpuThreads() { return ThreadCount(); }

void SetNumCpuThreads(int32 count) {
  if (count < 1 || count > kMaxThreads) {
    CUMATRIX_THROW << "SetNumCpuThreads takes 1 to " << kMaxThreads << ", not " << count;
  }
  ThreadCount() = count;
}

void internal::ParallelFor(int64 count, const std::function<void(int64)>& task) {
  Job job{count, task};
  const auto helpers = static_cast<int32>(std::min<int64>(GetNumCpuThreads(), count) - 1);
  if (helpers <= 0 || !Pool().TryRun(job, helpers)) job.Work();
  if (job.may_stop) ThrowIfInterrupted();
}

}  // namespace kaldi
