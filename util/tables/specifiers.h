// The names of tables, such as "ark,s,cs:feats.ark" and "ark,scp,t:out.ark,out.scp".
#pragma once

#include <string>

#include "util/streams/file-claims.h"

namespace kaldi {

enum RspecifierType { kNoRspecifier, kArchiveRspecifier, kScriptRspecifier };
enum WspecifierType { kNoWspecifier, kArchiveWspecifier, kScriptWspecifier, kBothWspecifier };

struct RspecifierOptions {
  bool once = false;           ///< o: each key is asked for once at most.
  bool sorted = false;         ///< s: the table's keys are sorted.
  bool called_sorted = false;  ///< cs: keys are asked for in sorted order.
  bool permissive = false;     ///< p: what cannot be read counts as absent.
  bool background = false;     ///< bg: another thread reads one entry ahead.
};

struct WspecifierOptions {
  bool binary = true;       ///< b, or t for text.
  bool flush = false;       ///< f: after each entry.
  bool permissive = false;  ///< p: skip a key that the scp file lacks.
};

// Any of the outputs may be null.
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
