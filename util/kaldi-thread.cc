#include "util/kaldi-thread.h"

#include <exception>
#include <system_error>
#include <utility>

#include "base/repeatable.h"

namespace kaldi {

int32 g_num_threads = 8;

void TaskSequencerConfig::Register(OptionsItf* options) {
  options->Register("num-threads", &num_threads, "How many tasks compute at once");
  options->Register("num-threads-total", &num_threads_total,
                    "How many tasks are in memory at once, counting those that wait for their turn "
                    "to write; at least --num-threads, or 0 for 20 more than that");
}

namespace internal {
namespace {

constexpr int64 kDefaultWaitingTasks = 20;

void LogFromWorker(const char* message) {
  MessageLogger::Log() = MessageLogger(LogMessageEnvelope::kError, "worker", __FILE__, __LINE__)
                         << message;
}

void WorkAndLogFailure(const std::function<void()>& work, bool is_repeatable) {
  const CuRepeatable as_its_starter(is_repeatable);
  try {
    work();
  } catch (const KaldiFatalError& error) {
    if (!error.IsDismissed()) LogFromWorker(error.what());
    throw;
  } catch (const std::exception& error) {
    LogFromWorker(error.what());
    throw;
  } catch (...) {
    LogFromWorker("an exception that is no std::exception");
    throw;
  }
}

}  // namespace

std::thread StartWorker(std::function<void()> work) {
  try {
    return std::thread(WorkAndLogFailure, std::move(work), CuRepeatable::IsOn());
  } catch (const std::system_error& error) {
    CUMATRIX_THROW << "cannot start a thread: " << error.what();
  }
}

OrderedWorkers::OrderedWorkers(const TaskSequencerConfig& config)
    : most_computing_(config.num_threads),
      most_unfinished_(config.num_threads_total > 0 ? config.num_threads_total
                                                    : most_computing_ + kDefaultWaitingTasks) {
  if (most_computing_ < 0)
    CUMATRIX_THROW << "--num-threads must be 0 or more, not " << most_computing_;
  if (most_unfinished_ < most_computing_) {
    CUMATRIX_THROW << "--num-threads-total is " << most_unfinished_
                   << ", but must be at least --num-threads, which is " << most_computing_;
  }
}

void OrderedWorkers::Run(const std::function<void()>& compute,
                         const std::function<void()>& finish) {
  if (most_computing_ == 0) {
    compute();
    return finish();
  }
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] {
    return computing_ < most_computing_ && started_ - finished_ < most_unfinished_;
  });
  JoinFinished();
  threads_.push_back(StartWorker([this, compute, finish, turn = started_] {
    compute();
    AwaitTurn(turn);
    finish();
    EndTurn();
  }));
  ++computing_;
  ++started_;
}

void OrderedWorkers::Wait() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return finished_ == started_; });
  JoinFinished();
}

void OrderedWorkers::AwaitTurn(int64 turn) {
  std::unique_lock lock(mutex_);
  --computing_;
  changed_.notify_all();
  changed_.wait(lock, [&] { return finished_ == turn; });
}

void OrderedWorkers::EndTurn() {
  const std::lock_guard lock(mutex_);
  ++finished_;
  changed_.notify_all();
}

// The caller holds the lock, which these threads need no more.
void OrderedWorkers::JoinFinished() {
  for (; std::ssize(threads_) > started_ - finished_; threads_.pop_front()) threads_.front().join();
}

}  // namespace internal
}  // namespace kaldi
