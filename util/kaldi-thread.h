// Kaldi's two ways to use threads: copies of one job, and tasks whose output stays in order.
//
// An exception that leaves a worker is logged, and ends the process, as in Kaldi. To pass it to the
// owner would hang the programs whose owner waits for its workers on a Semaphore.
#pragma once

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "itf/options-itf.h"
#include "util/kaldi-semaphore.h"

namespace kaldi {

/// How many threads RunMultiThreaded uses: 8 at first. It has no bearing on matrix operations.
extern int32 g_num_threads;

/// A job whose copies each do one share. Their destructors, which run in order on the owner's
/// thread, can add up the results.
class MultiThreadable {
 public:
  virtual ~MultiThreadable() = default;
  virtual void operator()() = 0;

  int32 thread_id_ = 0;  ///< From 0 to num_threads_ - 1.
  int32 num_threads_ = 1;
};

struct TaskSequencerConfig {
  int32 num_threads = 1;        ///< With 0, tasks run on the caller's thread.
  int32 num_threads_total = 0;  ///< With 0 or less, it is num_threads + 20.

  void Register(OptionsItf* options);
};

namespace internal {

std::thread StartWorker(std::function<void()> work);

/// The part of TaskSequencer that does not depend on the task's type.
class OrderedWorkers {
 public:
  explicit OrderedWorkers(const TaskSequencerConfig& config);
  ~OrderedWorkers() { Wait(); }

  /// One thread calls `compute`, and then `finish` once every earlier one has returned.
  void Run(const std::function<void()>& compute, const std::function<void()>& finish);
  void Wait();

 private:
  void AwaitTurn(int64 turn);
  void EndTurn();
  void JoinFinished();

  const int64 most_computing_, most_unfinished_;
  std::mutex mutex_;
  std::condition_variable changed_;
  int64 computing_ = 0, started_ = 0, finished_ = 0;
  std::deque<std::thread> threads_;  ///< The oldest is first.
};

}  // namespace internal

/// Runs a copy of `job` on each of `num_threads` threads, and waits for them in its destructor.
/// With 0, the constructor runs one copy itself.
template <class Job>
class MultiThreader {
 public:
  MultiThreader(int32 num_threads, const Job& job) : copies_(std::max(num_threads, 1), job) {
    const auto count = static_cast<int32>(copies_.size());
    for (int32 i = 0; i < count; ++i) {
      Job& copy = copies_[i];
      copy.thread_id_ = i;
      copy.num_threads_ = count;
      if (num_threads == 0) {
        copy();
      } else {
        threads_.push_back(internal::StartWorker(std::ref(copy)));
      }
    }
  }
  KALDI_DISALLOW_COPY_AND_ASSIGN(MultiThreader);
  ~MultiThreader() {
    for (std::thread& thread : threads_) thread.join();
  }

 private:
  std::vector<Job> copies_;
  std::vector<std::thread> threads_;
};

template <class Job>
void RunMultiThreaded(const Job& job) {
  const MultiThreader<Job> threads(g_num_threads, job);
}

/// Calls the tasks' operator() in parallel, and deletes them one at a time in the order that they
/// came, so their destructors can write the output. Its own destructor waits for them all.
template <class Task>
class TaskSequencer {
 public:
  TaskSequencer(const TaskSequencerConfig& config) : workers_(config) {}

  /// Takes ownership of `task`, and waits until the config's limits let it start.
  void Run(Task* task) {
    workers_.Run([task] { (*task)(); }, [task] { delete task; });
  }
  /// Returns when every task has been deleted. More may follow.
  void Wait() { workers_.Wait(); }

 private:
  internal::OrderedWorkers workers_;
};

}  // namespace kaldi
