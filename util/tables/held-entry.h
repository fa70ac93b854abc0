// What joins a holder, which knows a type, to the tables of core.h, which do not.
#pragma once

#include <exception>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>

#include "base/kaldi-error.h"
#include "util/streams/output.h"
#include "util/tables/core.h"

namespace kaldi::internal {

/// A holder that declares HandlesFiles has ReadFile(InputBase&) and WriteFile(wxfilename, binary,
/// value), for where an object is all of a file. Holders written for Kaldi have neither.
template <class Holder, class = void>
inline constexpr bool kHandlesFiles = false;
template <class Holder>
inline constexpr bool kHandlesFiles<Holder, typename Holder::HandlesFiles> = true;

/// Tells a table of matrices and other objects from one of plain numbers or words.
template <class Holder, class Specifier>
Specifier TableOf(const std::string& text) {
  Specifier table(text);
  if (kHandlesFiles<Holder>) table.contents = FileKind::kArrays;
  return table;
}

template <class Holder>
class HeldEntry : public TableEntry {
 public:
  static std::unique_ptr<TableEntry> Make() { return std::make_unique<HeldEntry>(); }
  /// It is const if the holder's is, which is enough for a lookup.
  static auto& ValueOf(TableEntry& entry) { return static_cast<HeldEntry&>(entry).holder_.Value(); }

  void ReadInArchive(std::istream& is) override {
    if (!holder_.Read(is)) CUMATRIX_THROW << "the object cannot be read";
  }
  void ReadFile(InputBase& input) override {
    if constexpr (kHandlesFiles<Holder>) {
      holder_.ReadFile(input);
    } else {
      ReadInArchive(input.Stream());
    }
  }
  void TakeRange(const TableEntry& whole, const std::string& range) override {
    if (!holder_.ExtractRange(static_cast<const HeldEntry&>(whole).holder_, range)) {
      CUMATRIX_THROW << "the range [" << range << "] cannot be taken";
    }
  }

 private:
  Holder holder_;
};

template <class Holder>
EntryWriter WriterOf(const typename Holder::T& value) {
  const auto in_archive = [&value](std::ostream& os, bool binary) {
    if (!Holder::Write(os, binary, value)) CUMATRIX_THROW << "the object cannot be written";
  };
  const auto to_file = [&value](const std::string& wxfilename, bool binary) {
    if constexpr (kHandlesFiles<Holder>) {
      Holder::WriteFile(wxfilename, binary, value);
    } else {
      Output file;
      file.OpenOrThrow(wxfilename, binary, false, {FileKind::kObject});
      WriterOf<Holder>(value).in_archive(file.Stream(), binary);
    }
  };
  return {in_archive, to_file};
}

/// Owns the working part of a table while that is open. Many programs never call Close(), so its
/// destruction and exit(0) close it too, and may throw. It is dropped if an exception is in flight.
template <class Core>
class OpenTable {
 public:
  OpenTable() = default;
  OpenTable(const OpenTable& other) {
    if (other.IsOpen()) CUMATRIX_THROW << "a table cannot be copied while it is open";
  }
  OpenTable(OpenTable&&) noexcept = default;
  // NOLINTNEXTLINE(performance-noexcept-move-constructor,bugprone-exception-escape)
  OpenTable& operator=(OpenTable&& other) noexcept(false) {
    if (this != &other) other.IsOpen() ? Open(other.Release()) : static_cast<void>(Close());
    return *this;
  }
  ~OpenTable() noexcept(false) {  // NOLINT(bugprone-exception-escape)
    if (std::uncaught_exceptions() <= exceptions_at_open_) Close();
  }

  void Open(std::unique_ptr<Core> core) {
    Close();
    core_ = std::move(core);
    exceptions_at_open_ = std::uncaught_exceptions();
    at_exit_ = ExitDuty(Core::kStageAtExit, [open = core_.get()] { open->Close(); });
  }
  bool IsOpen() const { return core_ != nullptr; }
  void CheckOpen() const {
    if (!IsOpen()) CUMATRIX_THROW << "the table is not open; its specifier may have been empty";
  }
  Core* operator->() const {
    CheckOpen();
    return core_.get();
  }
  bool Close() {
    if (IsOpen()) Release()->Close();
    return true;
  }

 private:
  std::unique_ptr<Core> Release() {
    at_exit_ = {};
    return std::move(core_);
  }

  std::unique_ptr<Core> core_;
  int exceptions_at_open_ = 0;
  ExitDuty at_exit_;
};

}  // namespace kaldi::internal
