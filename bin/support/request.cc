#include "bin/support/request.h"

#include "util/words.h"

namespace kaldi::tool {
namespace {

constexpr const char* kNeedsSize = "give the size with --rows=R --cols=C";

/// The distributions that take `option`, or all of them if it is empty.
std::vector<std::string_view> NamesOf(std::string_view option = "") {
  std::vector<std::string_view> names;
  for (const Distribution& distribution : Distributions()) {
    if (option.empty() || distribution.Takes(option)) names.push_back(distribution.name);
  }
  return names;
}

/// Such as "0.2,0.3,0.5", as one row, or "2,1;1,2", as two.
std::optional<StoredArray> ParseList(const std::string& option, const std::string& text) {
  std::vector<std::vector<double>> rows;
  for (const std::string_view line : Split(text, ';')) {
    rows.emplace_back();
    for (const std::string_view part : Split(line, ',')) {
      const std::optional<double> number = ParseNumber<double>(part);
      if (!number) return std::nullopt;
      rows.back().push_back(*number);
    }
  }
  Matrix<double> values(static_cast<int32>(rows.size()), static_cast<int32>(rows[0].size()));
  for (int32 r = 0; r < values.NumRows(); ++r) {
    if (rows[r].size() != rows[0].size())
      CUMATRIX_THROW << "the rows of " << option << " differ in length";
    std::ranges::copy(rows[r], values.RowData(r));
  }
  StoredArray array;
  array.shape = {values.NumRows(), values.NumCols()};
  array.values = std::move(values);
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
      {"a", "the shape or exponent, or the number of items to choose from"},
      {"alpha", "the first shape; or a row of shapes, given as --weights are"},
      {"beta", "the second shape"},
      {"cov", "the covariance: a file, or rows such as '2,1;1,2'"},
      {"df", "the degrees of freedom"},
      {"dfden", "the degrees of freedom of the denominator"},
      {"dfnum", "the degrees of freedom of the numerator"},
      {"high", "the upper end"},
      {"kappa", "the concentration"},
      {"left", "the lower end"},
      {"loc", "the place of the peak"},
      {"logits", "the logarithms of weights, given as --weights are"},
      {"low", "the lower end"},
      {"mean", "the mean, before any truncation"},
      {"mode", "the place of the peak"},
      {"mu", "the mean of the logarithm, or the mean angle"},
      {"n", "the number of trials, or of successes to wait for"},
      {"nbad", "the number of bad items"},
      {"ngood", "the number of good items"},
      {"nonc", "the noncentrality"},
      {"nsample", "the number of items that are taken"},
      {"p",
       "the chance of a success or of being dropped, the series' ratio, or the items' weights"},
      {"replace", "true, or false for no item twice in a row of the output"},
      {"right", "the upper end"},
      {"scale", "the scale, which for a gamma is the mean divided by the shape"},
      {"shape", "the shape"},
      {"sigma", "the standard deviation of the logarithm"},
      {"source", "the file whose rows are shuffled"},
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
  for (const auto& [name, default_value, form] : chosen_->parameters) {
    if (default_value && !options.WasSet(name)) {
      given_.push_back({"--" + name, *default_value});
      continue;
    }
    if (texts_[name].empty())
      CUMATRIX_THROW << "--dist=" << dist_ << " needs a value for --" << name;
    given_.push_back(Read(name, form, files));
  }
  switch (chosen_->kind) {
    case Distribution::kOfWeights:
      FitToWeights(options);
      break;
    case Distribution::kOfCovariance:
      FitToCovariance(options);
      break;
    case Distribution::kOfItems:
      if (!options.WasSet("rows") || !options.WasSet("cols")) CUMATRIX_THROW << kNeedsSize;
      break;
    default:
      FitToElements(options);
  }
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

GivenParameter Request::Read(const std::string& name, DistributionParameter::Form form,
                             const FileOptions& files) {
  const std::string option = "--" + name, &text = texts_[name];
  if (name == "replace") {
    CheckChoice("replace", text, {"true", "false"});
    return {option, text == "true" ? 1.0L : 0.0L};
  }
  const bool must_be_number = form == DistributionParameter::kNumber;
  const std::optional<long double> number = ParseParameter(text);
  if (number && form != DistributionParameter::kArray) return {option, *number};
  if (!must_be_number && chosen_->kind != Distribution::kPerElement) {
    if (std::optional<StoredArray> list = ParseList(option, text))
      return {option, 0, &arrays_.emplace_back(*std::move(list))};
  }
  if (must_be_number || IsTableSpecifier(text)) {
    CUMATRIX_THROW << option << " must be a number" << (must_be_number ? "" : " or a single file")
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
    if (!options.WasSet("rows") || !options.WasSet("cols")) CUMATRIX_THROW << kNeedsSize;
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
  const bool picks_one = dist_.starts_with("categorical");
  const int32 width = picks_one ? 1 : weights.NumCols();
  const std::string option = "--" + chosen_->parameters[0].name;
  CheckAgrees(options, "rows", rows, wanted, weights.NumRows() > 1 ? option : "--n");
  CheckAgrees(options, "cols", cols, width, picks_one ? "--dist=" + dist_ : option);
  rows = wanted;
  cols = width;
}

void Request::FitToCovariance(const ParseOptions& options) {
  const StoredArray *mean = given_[0].array, &covariance = *given_[1].array;
  if (covariance.shape.size() > 2 || covariance.NumRows() != covariance.NumCols() ||
      covariance.NumCols() == 0)
    CUMATRIX_THROW << given_[1].label << " is " << covariance.ShapeText()
                   << ", but a covariance is a square matrix";
  if (mean != nullptr && mean->NumCols() != covariance.NumCols()) {
    CUMATRIX_THROW << given_[0].label << " is " << mean->ShapeText()
                   << ", but the covariance needs means in rows of " << covariance.NumCols();
  }
  const int32 means = mean != nullptr ? mean->NumRows() : 1;
  if (means != 1) CheckAgrees(options, "rows", rows, means, "--mean");
  if (!options.WasSet("rows")) rows = means;
  CheckAgrees(options, "cols", cols, covariance.NumCols(), "--cov");
  cols = covariance.NumCols();
}

}  // namespace kaldi::tool
