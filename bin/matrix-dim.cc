#include "bin/support/files.h"
#include "util/json.h"

namespace kaldi::tool {
namespace {

constexpr const char* kUsage =
    "Prints the rows and the columns of a matrix, between tabs. For a table, a line starts with\n"
    "its key.\n"
    "\n"
    "Usage: matrix-dim [options] IN\n"
    "  e.g. echo '[ 1 2 3 ; 4 5 6 ]' | matrix-dim -\n";

std::string AsLine(const std::string& key, const StoredArray& array) {
  return (key.empty() ? "" : key + '\t') + std::to_string(array.NumRows()) + '\t' +
         std::to_string(array.NumCols()) + '\n';
}

std::string AsJson(const std::string& key, const StoredArray& array) {
  std::vector<Json::Member> members = {
      {"rows", array.NumRows()}, {"cols", array.NumCols()}, {"shape", array.shape}};
  if (!key.empty()) members.insert(members.begin(), {"key", key});
  return Json::Object(members).Text();
}

}  // namespace

int Main(int argc, char** argv) {
  ParseOptions options(kUsage, VersionText());
  FileOptions files(ArrayReadOptions::kMatrix);
  bool json = false;
  files.RegisterReading(&options);
  options.Register("json", &json, "Print one JSON object");
  options.Read(argc, argv);
  if (!HasArguments(options, 1)) return 1;

  const std::string input = options.GetArg(1);
  const bool is_list = json && IsTableSpecifier(input);
  const char* before = is_list ? "{\"table\": [" : "";
  // Each entry goes out as it is read, so those before a damaged one are shown.
  VisitArrays(input, files.read, [&](const std::string& key, StoredArray* array) {
    Print(json ? std::exchange(before, ", ") + AsJson(key, *array) : AsLine(key, *array));
  });
  if (json) Print(is_list ? "]}\n" : "\n");
  return 0;
}

}  // namespace kaldi::tool
