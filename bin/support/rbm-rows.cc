#include "bin/support/rbm-rows.h"

#include <algorithm>
#include <deque>

#include "cudamatrix/rbm/one-hot.h"
#include "util/formats/detect.h"
#include "util/progress.h"
#include "util/words.h"

namespace kaldi::tool {
namespace {

struct Part {
  std::string place;
  StoredArray array;
};

std::deque<Part> ReadParts(const std::string& name, const ArrayReadOptions& options) {
  std::deque<Part> parts;
  int64 total = 0;
  VisitArrays(name, options, [&](const std::string& key, StoredArray* array) {
    total += array->NumRows();
    if (total > INT32_MAX) CUMATRIX_THROW << "there are over 2^31 - 1 rows";
    if (array->NumRows() > 0) parts.push_back({PlaceOf(name, key), std::move(*array)});
  });
  if (parts.empty()) CUMATRIX_THROW << Quoted(name) << " has no rows";
  return parts;
}

template <class Change>
void ChangeEach(std::deque<Part>* parts, const Change& change) {
  for (Part& part : *parts) WithContext(part.place, [&] { change(&part.array); });
}

Matrix<float> Stacked(std::deque<Part> parts) {
  if (parts.size() <= 1)
    return parts.empty() ? Matrix<float>() : std::move(parts[0].array.As<float>());
  int32 rows = 0;
  for (const Part& part : parts) rows += part.array.NumRows();
  Matrix<float> all(rows, parts[0].array.NumCols(), kUndefined);
  for (int32 first = 0; !parts.empty(); parts.pop_front()) {
    all.RowRange(first, parts[0].array.NumRows()).CopyFromMat(parts[0].array.As<float>());
    first += parts[0].array.NumRows();
  }
  return all;
}

/// Gives the divisor.
float Divide(float given, StoredArray* array) {
  Matrix<float>& rows = array->As<float>();
  const bool is_image = array->format == FileFormat::kIdx && array->element_type == "uint8" &&
                        array->shape.size() > 1;
  const float divisor = given != 0                   ? FiniteOption<float>("divide-by", given)
                        : is_image && rows.Max() > 1 ? 255
                                                     : 1;
  if (divisor != 1 && !array->alphabets.empty()) CUMATRIX_THROW << "--divide-by cannot divide text";
  // A product with the reciprocal could leave the largest value just above 1.
  for (int32 r = 0; r < rows.NumRows() && divisor != 1; ++r) {
    float* row = rows.RowData(r);
    for (int32 c = 0; c < rows.NumCols(); ++c) row[c] /= divisor;
  }
  return divisor;
}

/// The values of categorical columns are for the model to judge.
void CheckRows(const Matrix<float>& rows, int32 width, RbmUnits units, float divisor) {
  CheckRbmData(rows, width, RbmUnits::kGaussian);
  try {
    if (units != RbmUnits::kCategorical) CheckRbmData(rows, width, units);
  } catch (const KaldiFatalError& error) {
    if (rows.NumRows() == 1)
      CUMATRIX_THROW << error.what() << ". It is only one row; is it a list of labels?";
    CUMATRIX_THROW << error.what() << ". The values run from " << rows.Min() << " to " << rows.Max()
                   << (divisor == 1 ? "" : " after division") << "; see --divide-by, and "
                   << "rbm-train's --visible-type";
  }
}

void FollowModelsNames(const Rbm& model, StoredArray* array, Names* names) {
  if (names->empty()) *names = model.Columns().names;
  FollowNames(array, names, nullptr, OtherNames::kAreAnError);
}

bool NamesFasta(const std::string& name) {
  constexpr std::array kExtensions = {"fasta", "fa", "fas", "faa", "fna", "afa", "a2m"};
  return std::count(kExtensions.begin(), kExtensions.end(), Extension(name).format) > 0;
}

}  // namespace

std::string PlaceOf(const std::string& name, const std::string& key) {
  return key.empty() ? PrintableRxfilename(name) : "entry " + Quoted(key);
}

void RowReading::Register(ParseOptions* options) {
  options->Register("divide-by", &divide_by,
                    "Divide the data by this; with 0, 8-bit IDX images by 255 and the rest by 1");
  files.RegisterReading(options);
  files.read.categories = ArrayReadOptions::kIfText;
}

void RowReading::Adapt(const Rbm& model, StoredArray* array, Names* names) const {
  const RbmColumns& columns = model.Columns();
  FollowModelsNames(model, array, names);
  const float divisor = Divide(divide_by, array);
  if (columns.alphabets.empty() && !array->alphabets.empty())
    CUMATRIX_THROW << "it has text, and the model was trained on numbers";
  if (array->NumCols() != NumDataColumns(model) && !columns.levels.empty()) {
    CUMATRIX_THROW << "its rows have " << Counted(array->NumCols(), "value")
                   << ", and the model has " << Counted(NumDataColumns(model), "categorical site");
  }
  // The formats that hold only numbers have the symbols' indexes, as rbm-sample writes them.
  const bool has_symbols = !array->alphabets.empty() || array->format == FileFormat::kCsv ||
                           array->format == FileFormat::kTsv;
  if (!columns.alphabets.empty() && has_symbols) Recode(columns.alphabets, array);
  CheckRows(array->As<float>(), NumDataColumns(model), model.VisibleUnits(), divisor);
}

Matrix<float> RowReading::ReadFor(const Rbm& model, const std::string& name, Names* names) const {
  std::deque<Part> parts = ReadParts(name, files.read);
  ChangeEach(&parts, [&](StoredArray* array) { Adapt(model, array, names); });
  return Stacked(std::move(parts));
}

Matrix<float> RowReading::ReadMask(const Rbm& model, const std::string& name, Names* names) const {
  ArrayReadOptions options = files.read;
  options.categories = ArrayReadOptions::kNever;
  std::deque<Part> parts = ReadParts(name, options);
  ChangeEach(&parts, [&](StoredArray* array) {
    FollowModelsNames(model, array, names);
    CheckRbmData(array->As<float>(), NumDataColumns(model), RbmUnits::kGaussian);
  });
  return Stacked(std::move(parts));
}

RbmFitData RowReading::ReadToTrain(const std::string& name, const std::string& held_out,
                                   std::optional<RbmUnits> units) const {
  std::deque<Part> parts = ReadParts(name, files.read), others;
  if (!held_out.empty()) others = ReadParts(held_out, files.read);
  RbmFitData data;
  data.is_alignment = parts[0].array.format == FileFormat::kFasta;
  const bool is_text = !parts[0].array.alphabets.empty();
  const int32 width = parts[0].array.NumCols();
  for (std::deque<Part>* some : {&parts, &others}) {
    ChangeEach(some, [&](StoredArray* array) {
      FollowNames(array, &data.column_names, nullptr, OtherNames::kAreAnError);
      const float divisor = Divide(divide_by, array);
      if (!is_text && !array->alphabets.empty())
        CUMATRIX_THROW << "it has text, and the first rows have none";
      CheckRows(array->As<float>(), width,
                is_text ? RbmUnits::kCategorical : units.value_or(RbmUnits::kGaussian), divisor);
      data.alphabets = Merged(data.alphabets, array->alphabets);
    });
  }
  for (std::deque<Part>* some : {&parts, &others}) {
    if (is_text) ChangeEach(some, [&](StoredArray* array) { Recode(data.alphabets, array); });
  }
  data.rows = Stacked(std::move(parts));
  data.held_out = Stacked(std::move(others));
  return data;
}

void RowWeighting::Register(ParseOptions* options, const std::string& of_what) {
  options->Register("weights", &file_, "A file with a weight for each row of " + of_what);
  options->Register(
      "identity", &identity_,
      "Weigh each row by 1 / the number of rows that share this much of it, such as 0.8");
  options->HideDefault("identity");
}

void RowWeighting::Check(const ParseOptions& options) const {
  if (!options.WasSet("identity")) return;
  if (!(identity_ > 0 && identity_ <= 1)) {
    CUMATRIX_THROW << "--identity must be a share above 0 and up to 1, such as 0.8, not "
                   << identity_;
  }
  if (!file_.empty()) CUMATRIX_THROW << "give --weights or --identity, not both";
}

Vector<float> RowWeighting::WeightsOf(const Matrix<float>& rows) const {
  if (file_.empty()) return ByIdentity(rows);
  return WithContext("--weights", [&] {
    ArrayReadOptions options;
    options.wanted = ArrayReadOptions::kVector;
    StoredArray array = ReadArray(file_, options);
    if (array.NumRows() == 0) CUMATRIX_THROW << Quoted(file_) << " is empty";
    Vector<float> weights(array.As<float>().Row(0));
    CheckRowWeights(weights, rows.NumRows());
    return weights;
  });
}

Vector<float> RowWeighting::ByIdentity(const Matrix<float>& rows) const {
  if (identity_ == 0 || rows.NumRows() == 0) return {};
  Progress progress;
  const auto show = [&](double done) {
    progress.Update([&] { return "weights: " + NumberText(static_cast<int32>(100 * done)) + '%'; });
  };
  Vector<float> weights = WithContext(
      "--identity", [&] { return SequenceWeights(rbm::StatesOfSites(rows), identity_, show); });
  KALDI_LOG << "At that identity, " << Counted(rows.NumRows(), "row") << " count as "
            << weights.Sum();
  return weights;
}

RowWriter::RowWriter(const std::string& name, const ArrayWriteOptions& options, RbmColumns columns)
    : columns_(std::move(columns)) {
  const bool is_text = !columns_.alphabets.empty();
  if (!IsTableSpecifier(name)) {
    format_ = FormatForName(name, options.format);
    if (format_ == FileFormat::kKaldi && options.format == "auto") {
      if (NamesFasta(name) && !is_text)
        CUMATRIX_THROW << "FASTA holds symbols, and these rows are numbers";
      if (is_text)
        format_ = columns_.is_alignment || NamesFasta(name) ? FileFormat::kFasta : FileFormat::kCsv;
    }
  }
  const bool is_table = format_ == FileFormat::kCsv || format_ == FileFormat::kTsv;
  if (format_ == FileFormat::kFasta || (is_table && (is_text || !columns_.names.empty()))) {
    text_.OpenOrThrow(name, false, false);
  } else {
    numbers_.emplace(name, options);
  }
}

void RowWriter::WriteAndClose(const std::string& key, const Matrix<float>& rows) {
  if (numbers_) {
    numbers_->Write(key, SpanOf(rows));
    return numbers_->Close();
  }
  const char separator = format_ == FileFormat::kTsv ? '\t' : ',';
  if (format_ == FileFormat::kFasta) {
    WriteFasta(text_.Stream(), rows, columns_.alphabets);
  } else if (columns_.alphabets.empty()) {
    WriteNamedNumbers(text_.Stream(), rows, columns_.names, separator);
  } else {
    WriteCategories(text_.Stream(), rows, columns_.alphabets, columns_.names, separator);
  }
  text_.Close();
}

}  // namespace kaldi::tool
