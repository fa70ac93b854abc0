// Reading a table in order.
#include <condition_variable>
#include <exception>
#include <mutex>
#include <optional>
#include <thread>

#include "util/tables/archive.h"
#include "util/tables/script.h"

namespace kaldi::internal {
namespace {

class ScriptCursor : public TableCursor {
 public:
  ScriptCursor(const Rspecifier& table, const EntryMaker& make)
      : permissive_(table.permissive), lines_(table.rxfilename), loader_(table.rxfilename, make) {}

  bool Next() override {
    entry_.reset();
    while (lines_.Next()) {
      if (permissive_) entry_ = loader_.LoadOrWarn(Key(), lines_.Filename());
      if (!permissive_ || entry_) return true;
    }
    return false;
  }

  const std::string& Key() const override { return lines_.Key(); }

  std::unique_ptr<TableEntry> Take() override {
    return entry_ ? std::move(entry_) : loader_.Load(Key(), lines_.Filename());
  }

 private:
  const bool permissive_;
  ScriptReader lines_;
  ScriptLoader loader_;
  std::unique_ptr<TableEntry> entry_;
};

/// Stays one entry ahead of its caller.
class BackgroundCursor : public TableCursor {
 public:
  explicit BackgroundCursor(std::unique_ptr<TableCursor> source)
      : source_(std::move(source)), thread_([this] { Serve(); }) {}

  ~BackgroundCursor() override {
    Announce([this] { stopping_ = true; });
    thread_.join();
  }

  bool Next() override {
    current_ = {};
    Await([this] { return ahead_.has_value(); });
    Announce([this] { current_ = *std::exchange(ahead_, std::nullopt); });
    if (current_.error) std::rethrow_exception(current_.error);
    return current_.entry != nullptr;
  }

  const std::string& Key() const override { return current_.key; }
  std::unique_ptr<TableEntry> Take() override { return std::move(current_.entry); }

 private:
  struct Step {
    std::string key;
    std::unique_ptr<TableEntry> entry;  ///< Null in the last step.
    std::exception_ptr error;
  };

  Step ReadStep() {
    try {
      if (!source_->Next()) return {};
      return {source_->Key(), source_->Take(), nullptr};
    } catch (...) {
      return {"", nullptr, std::current_exception()};
    }
  }

  void Serve() {
    for (bool goes_on = true; goes_on;) {
      Step step = ReadStep();
      goes_on = step.entry != nullptr;
      Announce([&] { ahead_ = std::move(step); });
      Await([&] { return !(goes_on = goes_on && !stopping_) || !ahead_; });
    }
  }

  template <class Change>
  void Announce(const Change& change) {
    const std::lock_guard lock(mutex_);
    change();
    changed_.notify_one();
  }

  template <class Condition>
  void Await(const Condition& condition) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, condition);
  }

  const std::unique_ptr<TableCursor> source_;
  Step current_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::optional<Step> ahead_;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace

std::unique_ptr<TableCursor> TableCursor::Open(const Rspecifier& table, const EntryMaker& make) {
  std::unique_ptr<TableCursor> cursor;
  if (table.type == kArchiveRspecifier) {
    cursor = std::make_unique<ArchiveReader>(table, make);
  } else {
    cursor = std::make_unique<ScriptCursor>(table, make);
  }
  if (table.background) return std::make_unique<BackgroundCursor>(std::move(cursor));
  return cursor;
}

}  // namespace kaldi::internal
