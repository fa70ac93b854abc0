#include "util/tables/archive.h"

#include "base/io-funcs.h"
#include "util/formats/detect.h"
#include "util/streams/read-buffer.h"
#include "util/tables/keys.h"

namespace kaldi::internal {

ArchiveReader::ArchiveReader(const Rspecifier& table, EntryMaker make)
    : permissive_(table.permissive), make_(std::move(make)), input_(table.rxfilename) {
  WithContext(PrintableRxfilename(input_.Name()), [&] {
    input_.DecodeText();
    if (const char* found = DescribeBySignature(input_.Buffer())) {
      CUMATRIX_THROW << "expected an archive, found " << found << "; name it without ark:";
    }
  });
}

bool ArchiveReader::ReadKey() {
  ReadBuffer& input = input_.Buffer();
  while (IsSpace(input.sgetc())) input.sbumpc();
  int c = input.sgetc();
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
  WithContext([&] { return EntryPlace(input_.Name(), key); },
              [&] { entry->ReadInArchive(input_.Stream()); });
  return entry;
}

bool ArchiveReader::Next() {
  const auto place = [&] {
    return PrintableRxfilename(input_.Name()) +
           (key_.empty() ? "" : ", after entry " + QuotedKey(key_));
  };
  const auto read = [&] {
    if (!WithContext(place, [&] { return ReadKey(); })) return;
    if (input_.Buffer().HasRandomAccess()) offset_ = input_.Buffer().Position();
    entry_ = ReadEntry(key_);
  };
  entry_.reset();
  permissive_ ? static_cast<void>(SucceedsOrWarns(read, "Ignoring the rest of ")) : read();
  return entry_ != nullptr;
}

void ArchiveReader::SkipRest() {
  const auto skip = [&] {
    WithContext(PrintableRxfilename(input_.Name()), [&] { input_.Buffer().SeekTo(INT64_MAX); });
  };
  permissive_ ? static_cast<void>(SucceedsOrWarns(skip, "Ignoring ")) : skip();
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
