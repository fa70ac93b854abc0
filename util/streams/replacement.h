// A regular file that is written beside its place, and takes that place only when it is complete.
#pragma once

#include <filesystem>
#include <string>

#include "util/streams/file-claims.h"
#include "util/streams/system.h"

namespace kaldi::internal {

/// The new file has the owner, the group, the mode and the ACL of the old one. Destroying this
/// leaves the old file as it was.
class Replacement {
 public:
  Replacement(const std::string& path, FileKind kind);

  /// Another descriptor of the new file.
  Descriptor Duplicate() const;

  /// Does all that may fail before the file takes its place.
  void Prepare();
  void Publish();
  /// Publishes a prepared archive and list. At no moment does a list stand beside the other
  /// archive, even if the process is killed or another one does the same.
  static void PublishPair(Replacement& archive, Replacement& list);

 private:
  /// A hidden name, whose file is removed unless it has been renamed.
  struct Temporary {
    Temporary() = default;
    Temporary(const Temporary&) = delete;
    Temporary& operator=(const Temporary&) = delete;
    ~Temporary();

    /// Tries create(name) on unused names beside `file`.
    template <class Create>
    void CreateBeside(const std::filesystem::path& file, const Create& create);

    std::string name;
  };

  void CopyAccess() const;

  const WriteClaim claim_;
  const std::filesystem::path path_;
  Descriptor file_;
  Temporary temporary_;
};

}  // namespace kaldi::internal
