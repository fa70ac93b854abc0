// Keeps an output from destroying an input, or another output. Readers and writers claim the files
// that they open, so it does not matter by what name, link or list a file was reached.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/kaldi-types.h"

namespace kaldi::internal {

/// What a file is read or written as. An input may be replaced only by its own kind, and only once
/// all of it has been read.
struct FileKind {
  /// A listed archive is one that is read through a list, or written with one. A part is a range or
  /// an offset that a command reads.
  enum Form { kUnknown, kObject, kArchive, kListedArchive, kList, kPart };
  enum Contents { kUnstated, kArrays, kModel, kCheckpoint };

  Form form = kUnknown;
  Contents contents = kUnstated;
};

/// For a tool, whose process is one job. Claims then last to its end, and an input of an unknown or
/// unstated kind is never replaced. Otherwise only what open tables read is protected.
void TreatProcessAsOneJob();

/// Says that the job reads a file, if `path` is a regular one. It throws if an open output would
/// replace that file with another kind.
class ReadClaim {
 public:
  ReadClaim() = default;
  ReadClaim(const std::string& path, FileKind kind);
  /// Claims each file that a word of the command names, as in "gunzip -c a.gz" or "tool scp:a.scp".
  static ReadClaim OfCommand(const std::string& command, FileKind kind);

  void NoteWhole() const;
  /// An archive is also whole once the bytes of each of its objects have been read.
  void NoteObject(const std::string& key, int64 begin, int64 end) const;

  struct Record;

 private:
  void Add(const std::string& path, FileKind kind);
  void AddNamed(const std::string& rxfilename, FileKind kind);

  std::vector<std::shared_ptr<Record>> records_;
};

/// Says that the job will put a new file at `path`. It throws if another output goes there, or if
/// an input of another kind is there.
class WriteClaim {
 public:
  WriteClaim(const std::string& path, FileKind kind);
  ~WriteClaim();
  WriteClaim(const WriteClaim&) = delete;
  WriteClaim& operator=(const WriteClaim&) = delete;

  /// Throws if the old file is an input of which only a part has been read.
  void CheckNothingIsLost() const;

  struct Record;

 private:
  std::unique_ptr<Record> record_;
};

/// The same text for every name that leads to one place in a folder, whether a file is there or
/// not. Empty for a device or a pipe, which any number of outputs may share.
std::string PlaceOfOutput(const std::string& path);

}  // namespace kaldi::internal
