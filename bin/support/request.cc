#include "bin/support/request.h"

#include "util/words.h"

namespace kaldi::tool {
namespace {

/// The distributions that take `option`, or all of them if it is empty.
std::vector<std::string_view> NamesOf(std::string_view option = "") {
  std::vector<std::string_view> names;
  for (const Distribution& distribution : Distributions()) {
    if (option.empty() || distribution.Takes(option)) names.push_back(distribution.name);
  }
  return names;
}

/// Such as "0.2,0.3,0.5", as one row.
std::optional<StoredArray> ParseList(const std::string& text) {
  const std::vector<std::string_view> parts = Split(text, ',');
  Matrix<double> row(1, static_cast<int32>(parts.size()));
  for (int32 i = 0; i < row.NumCols(); ++i) {
    const std::optional<double> number = ParseNumber<double>(parts[i]);
    if (!number) return std::nullopt;
    row(0, i) = *number;
  }
  StoredArray array;
  array.shape = {1, row.NumCols()};
  array.values = std::move(row);
  return array;
}

void CheckAgrees(const ParseOptions& options, const char* name, int32 given, int32 found,
                 const std::string& source) {
  if (options.WasSet(name) && given != found)
    CUMATRIX_THROW << "--" << name << " is " << given << ", but " << source << " makes it " << found
                   << "; leave it out";
}

}  // namespace

void Request::Register(ParseOptions* options) {
  options->Register("dist", &dist_, Alternatives(NamesOf()));
  options->Register("rows", &rows, "Number of rows, unless a parameter's file gives it");
  options->Register("cols", &cols, "Number of columns, likewise");
  const std::pair<const char*, const char*> helps[] = {
      {"alpha", "the first shape"},
      {"beta", "the second shape"},
      {"high", "the upper end"},
      {"low", "the lower end"},
      {"mean", "the mean, before any truncation"},
      {"mu", "the mean of the logarithm"},
      {"n", "the number of trials"},
      {"p", "the chance of a success, or of being dropped"},
      {"scale", "the mean divided by the shape"},
      {"shape", "the shape"},
      {"sigma", "the standard deviation of the logarithm"},
      {"stddev", "the standard deviation, before any truncation"},
      {"weights", "a file with a row for each draw; or one row for all, such as 1,2,7"}};
  for (const auto& [name, help] : helps)
    options->Register(name, &texts_[name], "For " + Alternatives(NamesOf(name)) + ": " + help);
}

void Request::RefuseDistribution(const ParseOptions& options, const char* other) const {
  const auto refuse = [&](const std::string& name) {
    if (options.WasSet(name)) CUMATRIX_THROW << "--" << name << " does not go with --" << other;
  };
  refuse("dist");
  for (const auto& option : texts_) refuse(option.first);
}

void Request::Resolve(const ParseOptions& options, const FileOptions& files) {
  Choose(options);
  for (const auto& [name, default_value] : chosen_->parameters) {
    if (default_value && !options.WasSet(name)) {
      given_.push_back({"--" + name, *default_value});
      continue;
    }
    if (texts_[name].empty())
      CUMATRIX_THROW << "--dist=" << dist_ << " needs a value for --" << name;
    given_.push_back(Read(name, texts_[name], files));
  }
  chosen_->kind == Distribution::kOfWeights ? FitToWeights(options) : FitToElements(options);
  CheckMatrixSize("--rows and --cols", rows, cols);
}

void Request::Choose(const ParseOptions& options) {
  CheckChoice("dist", dist_, NamesOf());
  chosen_ = &DistributionNamed(dist_);
  for (const auto& option : texts_) {
    if (!options.WasSet(option.first) || chosen_->Takes(option.first)) continue;
    std::string taken;
    for (const DistributionParameter& parameter : chosen_->parameters)
      taken += (taken.empty() ? ", which takes --" : ", --") + parameter.name;
    CUMATRIX_THROW << "--" << option.first
                   << " goes with --dist=" << Alternatives(NamesOf(option.first))
                   << ", not --dist=" << dist_ << taken;
  }
}

GivenParameter Request::Read(const std::string& name, const std::string& text,
                             const FileOptions& files) {
  const std::string option = "--" + name;
  if (name == "weights") {
    if (std::optional<StoredArray> list = ParseList(text))
      return {option, 0, &arrays_.emplace_back(*std::move(list))};
  }
  if (const std::optional<long double> number = ParseParameter(text)) return {option, *number};
  if (chosen_->kind == Distribution::kOfNumbers || IsTableSpecifier(text)) {
    CUMATRIX_THROW << option << " must be a number"
                   << (chosen_->kind == Distribution::kOfNumbers ? "" : " or a single file")
                   << " with --dist=" << dist_ << ", not " << Quoted(text);
  }
  WithContext(option + " is not a number, so it names a file",
              [&] { arrays_.push_back(ReadArray(text, files.ReadingOperands())); });
  WithContext(Quoted(text), [&] {
    FollowNames(&arrays_.back(), &column_names_, &row_names_, OtherNames::kGoByPlace);
  });
  return {Quoted(text), 0, &arrays_.back()};
}

void Request::FitToElements(const ParseOptions& options) {
  model_ = CommonArray(given_);
  if (model_ == nullptr) {
    if (!options.WasSet("rows") || !options.WasSet("cols"))
      CUMATRIX_THROW << "give the size with --rows=R --cols=C";
    return;
  }
  CheckAgrees(options, "rows", rows, model_->NumRows(), "a parameter's file");
  CheckAgrees(options, "cols", cols, model_->NumCols(), "a parameter's file");
  rows = model_->NumRows();
  cols = model_->NumCols();
}

void Request::FitToWeights(const ParseOptions& options) {
  const StoredArray& weights = *given_[0].array;
  if (weights.shape.size() > 2)
    CUMATRIX_THROW << given_[0].label << " is " << weights.ShapeText()
                   << ", but weights have two axes at most: a row for each draw";
  if (weights.NumCols() == 0) CUMATRIX_THROW << given_[0].label << " has no weights";
  if (weights.NumCols() == 1 && weights.NumRows() > 1)
    CUMATRIX_THROW
        << given_[0].label
        << " is one column, so each draw would have one choice; a draw's weights go in a row";
  const bool is_multinomial = given_.size() > 1;
  const StoredArray* trials = is_multinomial ? given_[1].array : nullptr;
  const int32 trial_count = trials != nullptr ? std::max(trials->NumRows(), trials->NumCols()) : 1;
  int32 wanted = weights.NumRows();
  if (wanted == 1) wanted = trials == nullptr && options.WasSet("rows") ? rows : trial_count;
  if (trials != nullptr &&
      (std::min(trials->NumRows(), trials->NumCols()) != 1 || trial_count != wanted)) {
    CUMATRIX_THROW << "--n needs one number for each row of weights, in one row or column, but "
                   << given_[1].label << " is " << trials->ShapeText() << " and the weights are "
                   << weights.ShapeText();
  }
  const int32 width = is_multinomial ? weights.NumCols() : 1;
  CheckAgrees(options, "rows", rows, wanted, weights.NumRows() > 1 ? "--weights" : "--n");
  CheckAgrees(options, "cols", cols, width, is_multinomial ? "--weights" : "--dist=" + dist_);
  rows = wanted;
  cols = width;
}

}  // namespace kaldi::tool
