// Kaldi's two ways to use threads: copies of one job, and tasks whose output stays in order.
//
// A worker's exception ends the process, as in Kaldi. To pass it to the owner would hang the
// programs whose owner waits for its workers on a Semaphore.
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

/// # Threads
///
/// These are in `util/kaldi-thread.h`. They have no effect on the threads that a matrix operation
/// uses. With 0 threads, the caller's thread does the work.
///
/// An exception that leaves a worker thread is logged as an `ERROR` and aborts the process, so
/// catch inside `operator()` whatever you can recover from.

/// How many threads RunMultiThreaded uses. It starts at 8.
extern int32 g_num_threads;

/// The base class of a job whose copies each do one share of the work, in `operator()`.
class MultiThreadable {
 public:
  virtual ~MultiThreadable() = default;
  virtual void operator()() = 0;

  int32 thread_id_ = 0;    ///< This copy's number, from 0.
  int32 num_threads_ = 1;  ///< The number of copies.
};

/// # Running jobs and tasks

/// The limits of a TaskSequencer.
struct TaskSequencerConfig {
  int32 num_threads = 1;  ///< How many tasks compute at once.
  /// How many tasks are in memory at once, which is at least `num_threads`. With 0 or less, it is
  /// 20 more than that.
  int32 num_threads_total = 0;

  /// Registers both as command-line options.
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

/// Runs a copy of a MultiThreadable job on each of `num_threads` threads, and waits for them in its
/// destructor. The copies are then destroyed in order on the owner's thread, so their destructors
/// can add up the results.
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

/// Does the same with `g_num_threads` threads, and returns when all are done.
template <class Job>
void RunMultiThreaded(const Job& job) {
  const MultiThreader<Job> threads(g_num_threads, job);
}

/// Calls each task's `operator()` on a thread, in parallel. The tasks are deleted one at a time, in
/// the order in which they came, so their destructors can write the output. Its own destructor
/// waits for them all.
template <class Task>
class TaskSequencer {
 public:
  TaskSequencer(const TaskSequencerConfig& config) : workers_(config) {}

  /// Takes ownership of `task`, which comes from `new`, and starts it. It waits while either of the
  /// config's limits is reached.
  void Run(Task* task) {
    workers_.Run([task] { (*task)(); }, [task] { delete task; });
  }
  /// Returns when every task has been deleted. More tasks may follow.
  void Wait() { workers_.Wait(); }

 private:
  internal::OrderedWorkers workers_;
};

}  // namespace kaldi
