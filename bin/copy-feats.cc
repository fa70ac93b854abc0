#include "bin/support/files.h"
#include "bin/support/output-names.h"
#include "util/table-types.h"
#include "util/tables/keys.h"
#include "util/words.h"

namespace kaldi::tool {
namespace {

constexpr const char* kUsage =
    "Copies features, which are matrices with a row for each frame, and can compress them.\n"
    "\n"
    "Usage: copy-feats [options] IN OUT\n"
    "  e.g. echo 'a [ 1 2 ; 3 4 ]' | copy-feats --compress ark:- ark,scp:feats.ark,feats.scp\n";

int64 Compress(const FileOptions& files, const std::string& input, const std::string& output,
               CompressionMethod method, const ArrayVisitor& note) {
  ArrayWriter writer(output, {});
  const int64 count =
      VisitArrays(input, files.ReadingFor(writer), [&](const std::string& key, StoredArray* array) {
        note(key, array);
        const auto compress = [&](const auto& matrix) { return CompressedMatrix(matrix, method); };
        writer.Write(key, WithContext([&] { return EntryPlace(input, key); },
                                      [&] { return std::visit(compress, array->values); }));
      });
  writer.Close();
  return count;
}

}  // namespace

int Main(int argc, char** argv) {
  ParseOptions options(kUsage, VersionText());
  FileOptions files = FileOptions::ForRewriting(ArrayReadOptions::kMatrix);
  bool compress = false, htk = false, sphinx = false;
  int32 method = kAutomaticMethod;
  std::string frames_output;
  files.Register(&options);
  options.Register("compress", &compress, "Write a table in one or two bytes for each value");
  options.Register("compression-method", &method,
                   "1 automatic; 2 for speech; 3 two bytes; 4 two-byte integers; 5 one byte; "
                   "6 integers from 0 to 255; 7 from 0 to 1");
  options.Register("htk-in", &htk, "Read HTK features");
  options.Register("sphinx-in", &sphinx, "Read Sphinx features, of 13 columns");
  options.Register("write-num-frames", &frames_output,
                   "A table for the numbers of rows, such as ark,t:utt2num_frames");
  options.Read(argc, argv);
  if (!HasArguments(options, 2)) return 1;
  if (compress && (method < kAutomaticMethod || method > kOneByteZeroOne)) {
    CUMATRIX_THROW << "--compression-method must be from 1 to 7, not " << method;
  }
  if (htk && sphinx) CUMATRIX_THROW << "give only one of --htk-in and --sphinx-in";
  if (htk || sphinx) files.read.source = htk ? ArrayReadOptions::kHtk : ArrayReadOptions::kSphinx;

  const std::string input = options.GetArg(1), output = options.GetArg(2);
  CheckSameKind(input, output);
  const bool is_table = IsTableSpecifier(input);
  if (!is_table && compress) KALDI_WARN << "Ignoring --compress, which is for tables";
  if (!is_table && !frames_output.empty()) CUMATRIX_THROW << "--write-num-frames is for tables";
  CheckPrintsOnce({output, frames_output}, false);
  Int32Writer frames(frames_output);
  const auto note_frames = [&](const std::string& key, StoredArray* array) {
    if (!frames.IsOpen()) return;
    frames.Write(key, array->NumRows());
    frames.Flush();  // A failure must show before the features replace their old file.
  };
  const int64 count =
      is_table && compress
          ? Compress(files, input, output, static_cast<CompressionMethod>(method), note_frames)
          : TransformArrays(files, input, output, note_frames);
  frames.Close();
  KALDI_LOG << "Copied " << Counted(count, "feature matrix", "feature matrices");
  return 0;
}

}  // namespace kaldi::tool
