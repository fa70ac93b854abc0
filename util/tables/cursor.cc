// Reading a table in order.
#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <optional>
#include <thread>

#include "util/tables/archive.h"
#include "util/tables/script-loader.h"
#include "util/tables/script.h"

namespace kaldi::internal {
namespace {

class ScriptCursor : public TableCursor {
 public:
  ScriptCursor(const Rspecifier& table, const EntryMaker& make)
      : permissive_(table.permissive),
        loader_(table, make),
        lines_(table.rxfilename, table.contents) {}

  bool Next() override {
    entry_.reset();
    while (NextLine()) {
      if (permissive_) entry_ = Load(&ScriptLoader::LoadOrWarn);
      if (!permissive_ || entry_) return true;
      has_skipped_ = true;
    }
    if (!has_skipped_) lines_.Claim().NoteWhole();
    return false;
  }

  const std::string& Key() const override { return line_.first; }

  std::unique_ptr<TableEntry> Take() override {
    return entry_ ? std::move(entry_) : Load(&ScriptLoader::Load);
  }

  void Close() override { lines_.CheckRest(); }

 private:
  using Line = ScriptLines::value_type;

  bool NextLine() {
    if (ahead_.empty() && lines_.Next()) ahead_.emplace_back(lines_.Key(), lines_.Filename());
    if (ahead_.empty()) return false;
    line_ = std::move(ahead_.front());
    ahead_.pop_front();
    return true;
  }

  std::unique_ptr<TableEntry> Load(decltype(&ScriptLoader::Load) load) {
    if (loader_.MustLookAhead()) {
      while (lines_.Next())
        loader_.Expect(ahead_.emplace_back(lines_.Key(), lines_.Filename()).second);
    }
    return (loader_.*load)(line_.first, line_.second);
  }

  const bool permissive_;
  ScriptLoader loader_;
  ScriptReader lines_;
  Line line_;
  std::deque<Line> ahead_;
  bool has_skipped_ = false;
  std::unique_ptr<TableEntry> entry_;
};

/// Stays one entry ahead of its caller.
class BackgroundCursor : public TableCursor {
 public:
  explicit BackgroundCursor(std::unique_ptr<TableCursor> source)
      : source_(std::move(source)), thread_([this] { Serve(); }) {}

  ~BackgroundCursor() override { Stop(); }

  bool Next() override {
    current_ = {};
    Await([this] { return ahead_.has_value(); });
    Announce([this] { current_ = *std::exchange(ahead_, std::nullopt); });
    if (current_.error) std::rethrow_exception(current_.error);
    return current_.entry != nullptr;
  }

  const std::string& Key() const override { return current_.key; }
  std::unique_ptr<TableEntry> Take() override { return std::move(current_.entry); }

  void Close() override {
    Stop();
    if (ahead_ && ahead_->error) std::rethrow_exception(ahead_->error);
    source_->Close();
  }

 private:
  struct Step {
    std::string key;
    std::unique_ptr<TableEntry> entry;  ///< Null in the last step.
    std::exception_ptr error;
  };

  void Stop() {
    Announce([this] { stopping_ = true; });
    if (thread_.joinable()) thread_.join();
  }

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
    cursor = std::make_unique<ArchiveReader>(table, make, /*takes_all=*/true);
  } else {
    cursor = std::make_unique<ScriptCursor>(table, make);
  }
  if (table.background) return std::make_unique<BackgroundCursor>(std::move(cursor));
  return cursor;
}

}  // namespace kaldi::internal
