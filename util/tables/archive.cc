#include "util/tables/archive.h"

#include "base/basic-io.h"
#include "util/formats/idx.h"
#include "util/formats/signatures.h"
#include "util/streams/read-buffer.h"
#include "util/tables/keys.h"

namespace kaldi::internal {

ArchiveReader::ArchiveReader(const Rspecifier& table, EntryMaker make, bool takes_all)
    : permissive_(table.permissive),
      takes_all_(takes_all),
      make_(std::move(make)),
      input_(table.rxfilename, {FileKind::kArchive, table.contents}) {
  WithContext(PrintableRxfilename(input_.Name()), [&] {
    input_.DecodeText();
    if (const char* found =
            StartsLikeIdx(input_.Buffer()) ? "an IDX file" : DescribeBySignature(input_.Buffer())) {
      CUMATRIX_THROW << "expected an archive, found " << found << "; name it without ark:";
    }
  });
}

bool ArchiveReader::ReadKey() {
  ReadBuffer& input = input_.Buffer();
  int c = SkipBlanks(input);
  if (c == EOF) return false;
  std::string key;
  for (; c != EOF && IsKeyByte(c) && key.size() < kMaxKeyBytes; c = input.snextc()) {
    key += static_cast<char>(c);
  }
  if (key == "[" || (key.empty() && input.StartsWith({"\0B", 2}))) {
    CUMATRIX_THROW << "expected a key, found a matrix or vector with none"
                   << (key_.empty() ? "; if this is a single object, name it without ark:" : "");
  }
  if (c == EOF) CUMATRIX_THROW << "the input is cut off in key " << QuotedKey(key);
  if (!IsSpace(c)) {
    CUMATRIX_THROW << "expected a key and a space, found " << QuotedKey(key + static_cast<char>(c));
  }
  if (c == ' ' || c == '\t') input.sbumpc();  // A line end may be all there is of an empty list.
  key_ = std::move(key);
  return true;
}

std::unique_ptr<TableEntry> ArchiveReader::ReadEntry(const std::string& key) {
  std::unique_ptr<TableEntry> entry = make_();
  WithContext(
      [&] { return EntryPlace(input_.Name(), key); },
      [&] { NamingOtherFormat(input_.Buffer(), [&] { entry->ReadInArchive(input_.Stream()); }); });
  return entry;
}

bool ArchiveReader::Next() {
  const auto place = [&] {
    return PrintableRxfilename(input_.Name()) +
           (key_.empty() ? "" : ", after entry " + QuotedKey(key_));
  };
  const auto read = [&] {
    const bool had_failed = std::exchange(has_failed_, true);
    if (WithContext(place, [&] { return ReadKey(); })) {
      if (input_.Buffer().HasRandomAccess()) offset_ = input_.Buffer().Position();
      entry_ = ReadEntry(key_);
    }
    has_failed_ = had_failed;
    if (takes_all_ && !entry_) NoteAllTaken();
  };
  entry_.reset();
  permissive_ ? static_cast<void>(SucceedsOrWarns(read, "Ignoring the rest of ")) : read();
  return entry_ != nullptr;
}

void ArchiveReader::CheckRest(InputBase::Patience patience) {
  const auto check = [&] {
    WithContext(PrintableRxfilename(input_.Name()), [&] { input_.CheckRest(patience); });
  };
  if (has_failed_) return;
  permissive_ ? static_cast<void>(SucceedsOrWarns(check, "Ignoring ")) : check();
}

void ArchiveReader::NoteAllTaken() {
  const auto is_at_end = [&] { return SkipBlanks(input_.Buffer()) == EOF; };
  if (!has_failed_ && WithContext(PrintableRxfilename(input_.Name()), is_at_end))
    input_.Claim().NoteWhole();
}

std::unique_ptr<TableEntry> ArchiveReader::ReadAgain(const std::string& key, int64 offset) {
  const int64 resume = input_.Buffer().Position();
  input_.Stream().clear();
  input_.Buffer().SeekTo(offset);
  std::unique_ptr<TableEntry> entry = ReadEntry(key);
  input_.Stream().clear();
  input_.Buffer().SeekTo(resume);
  return entry;
}

}  // namespace kaldi::internal
