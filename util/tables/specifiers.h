#pragma once

#include <string>

#include "util/streams/file-claims.h"

namespace kaldi {

/// # Table specifiers
///
/// A specifier names a table, as in "ark,s,cs:feats.ark" or "ark,scp,t:out.ark,out.scp". White
/// space before its colon makes it invalid.

/// Whether a table is read from an archive or through a script. The first value means that the
/// specifier is not valid.
enum RspecifierType { kNoRspecifier, kArchiveRspecifier, kScriptRspecifier };
/// Whether a table is written to an archive, through a script, or to an archive and a new script.
/// The first value means that the specifier is not valid.
enum WspecifierType { kNoWspecifier, kArchiveWspecifier, kScriptWspecifier, kBothWspecifier };

/// The options of a table that is read, each with its letters in a specifier.
struct RspecifierOptions {
  bool once = false;           ///< o: each key is asked for once at most.
  bool sorted = false;         ///< s: the table's keys are sorted.
  bool called_sorted = false;  ///< cs: keys are asked for in sorted order.
  bool permissive = false;     ///< p: what cannot be read counts as absent.
  bool background = false;     ///< bg: another thread reads one entry ahead.
};

/// The options of a table that is written, each with its letter in a specifier.
struct WspecifierOptions {
  bool binary = true;       ///< b, or t for text.
  bool flush = false;       ///< f: flush after each entry.
  bool permissive = false;  ///< p: skip a key that the scp file lacks.
};

/// Returns the kind of a specifier, and takes it apart. Any of the outputs may be null.
RspecifierType ClassifyRspecifier(const std::string& rspecifier, std::string* rxfilename,
                                  RspecifierOptions* options);
WspecifierType ClassifyWspecifier(const std::string& wspecifier, std::string* archive_wxfilename,
                                  std::string* script_wxfilename, WspecifierOptions* options);

namespace internal {

// The constructors throw an error that says what is wrong.
struct Rspecifier : RspecifierOptions {
  explicit Rspecifier(const std::string& text);
  RspecifierType type = kNoRspecifier;
  std::string rxfilename;
  FileKind::Contents contents = FileKind::kUnstated;
};

struct Wspecifier : WspecifierOptions {
  explicit Wspecifier(const std::string& text);
  WspecifierType type = kNoWspecifier;
  std::string archive, script;
  FileKind::Contents contents = FileKind::kUnstated;
};

}  // namespace internal
}  // namespace kaldi
