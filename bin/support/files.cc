#include "bin/support/files.h"

#include "util/progress.h"
#include "util/tables/keys.h"
#include "util/words.h"

namespace kaldi::tool {
namespace {

/// Lists options among the standard ones, so that a tool's own stand out.
class StandardOptions : public OptionsItf {
 public:
  explicit StandardOptions(ParseOptions* options) : options_(options) {}

#define CUMATRIX_PASS_ON(T)                                                            \
  void Register(const std::string& name, T* value, const std::string& help) override { \
    options_->RegisterStandard(name, value, help);                                     \
  }
  CUMATRIX_PASS_ON(bool)
  CUMATRIX_PASS_ON(int32)
  CUMATRIX_PASS_ON(uint32)
  CUMATRIX_PASS_ON(float)
  CUMATRIX_PASS_ON(double)
  CUMATRIX_PASS_ON(std::string)
#undef CUMATRIX_PASS_ON

 private:
  ParseOptions* options_;
};

}  // namespace

void FileOptions::RegisterReading(ParseOptions* options) {
  StandardOptions standard(options);
  read.Register(&standard);
}

void FileOptions::RegisterWriting(ParseOptions* options) {
  options->Register("binary", &write.binary,
                    "Write a single Kaldi file in binary; for a text table use ark,t:");
  options->Register(
      "double", &use_double,
      "Work and write in double, or with false in float; by default doubles stay doubles");
  options->HideDefault("double");
  options_ = options;
  StandardOptions standard(options);
  write.Register(&standard);
}

ArrayReadOptions FileOptions::ReadingFor(const ArrayWriter& writer) const {
  ArrayReadOptions options = ReadingOperands();
  if (!use_double && writer.WritesOnlyKaldi()) options.precision = Precision::kKaldiTextAsFloat;
  if (AsksForFloat()) options.precision = Precision::kFloat;
  return options;
}

ArrayReadOptions FileOptions::ReadingOperands() const {
  ArrayReadOptions options = read;
  options.precision = use_double ? Precision::kDouble : Precision::kLossless;
  return options;
}

bool FileOptions::NeedsDouble(const StoredArray& operand, const ArrayWriter& writer) const {
  if (!operand.IsDouble() || AsksForFloat()) return false;
  return use_double || operand.format != FileFormat::kKaldi || !writer.WritesOnlyKaldi() ||
         operand.element_type == "float64" || operand.element_type == "int32";
}

int64 VisitArrays(const std::string& input, const ArrayReadOptions& options,
                  const ArrayVisitor& visit, int64 most) {
  Progress progress;
  int64 done = 0;
  const auto visit_and_count = [&](const std::string& key, StoredArray* array) {
    visit(key, array);
    ++done;
    progress.Update([&] { return Counted(done, "entry", "entries"); });
  };
  ForEachArray(input, options, visit_and_count, most);
  if (done == 0)
    CUMATRIX_THROW_AS(TooFewItems) << "the table " << Quoted(input) << " has no entries";
  return done;
}

const std::string& LeadingName(const std::string& a, const std::string& b) {
  return IsTableSpecifier(b) && !IsTableSpecifier(a) ? b : a;
}

int64 VisitPairs(const std::string& a, const std::string& b, const ArrayReadOptions& options,
                 const PairVisitor& visit) {
  if (a == "-" && b == "-") CUMATRIX_THROW << "only one of the inputs can be standard input";
  const std::string& leading = LeadingName(a, b);
  const bool a_leads = &leading == &a;
  const std::string& following = a_leads ? b : a;
  ArrayLookup partners(following, options);
  const int64 count =
      VisitArrays(leading, options, [&](const std::string& key, StoredArray* array) {
        const StoredArray* partner = partners.Find(key);
        if (partner == nullptr)
          CUMATRIX_THROW << EntryPrefix(key) << "it is absent from " << Quoted(following);
        a_leads ? visit(key, *array, *partner) : visit(key, *partner, *array);
      });
  partners.Finish();
  return count;
}

void KeepFromOutputs(const std::string& input) {
  const ReadClaim claim(IsTableSpecifier(input) ? Rspecifier(input).rxfilename : input, {});
}

void CheckSameKind(const std::string& input, const std::string& output) {
  if (IsTableSpecifier(input) == IsTableSpecifier(output)) return;
  CUMATRIX_THROW
      << "the input and the output must both be tables (ark:FILE, scp:FILE), or both be "
         "files; a list can name a file for each key, as 'scp,p:echo KEY out.csv |' does";
}

int64 TransformArrays(const FileOptions& files, const std::string& input, const std::string& output,
                      const ArrayVisitor& change) {
  CheckSameKind(input, output);
  ArrayWriter writer(output, files.write);
  const int64 count =
      VisitArrays(input, files.ReadingFor(writer), [&](const std::string& key, StoredArray* array) {
        change(key, array);
        writer.Write(key, *array);
      });
  writer.Close();
  return count;
}

std::string EntryPrefix(const std::string& key) {
  return key.empty() ? "" : "entry " + QuotedKey(key) + ": ";
}

}  // namespace kaldi::tool
