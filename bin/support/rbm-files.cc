#include "bin/support/rbm-files.h"

#include <deque>

#include "util/kaldi-io.h"
#include "util/words.h"

namespace kaldi::tool {
namespace {

float DivisorOf(const StoredArray& array, const Matrix<float>& rows, float given) {
  if (given != 0) return given;
  const bool is_image =
      array.format == FileFormat::kIdx && array.element_type == "uint8" && array.shape.size() > 1;
  return is_image && rows.Max() > 1 ? 255 : 1;
}

void CheckRows(const Matrix<float>& rows, int32 width, RbmUnits units, float divisor) {
  try {
    CheckRbmData(rows, width, units);
  } catch (const KaldiFatalError& error) {
    CheckRbmData(rows, width, RbmUnits::kGaussian);
    if (rows.NumRows() == 1)
      CUMATRIX_THROW << error.what() << ". It is only one row; is it a list of labels?";
    CUMATRIX_THROW << error.what() << ". The values run from " << rows.Min() << " to " << rows.Max()
                   << (divisor == 1 ? "" : " after division") << "; see --divide-by, and "
                   << "rbm-train's --visible-type=gaussian";
  }
}

Matrix<float> Stacked(std::deque<Matrix<float>> parts, int64 rows) {
  if (parts.size() == 1) return std::move(parts.front());
  Matrix<float> all(static_cast<int32>(rows), parts.front().NumCols(), kUndefined);
  for (int32 first = 0; !parts.empty(); parts.pop_front()) {
    all.RowRange(first, parts.front().NumRows()).CopyFromMat(parts.front());
    first += parts.front().NumRows();
  }
  return all;
}

}  // namespace

void RbmToolOptions::Register(ParseOptions* options) {
  options->Register("use-gpu", &use_gpu, "yes, no, optional or wait");
  RegisterSeed(options, &seed, "The same seed gives the same output on the same device");
  options->Register("divide-by", &divide_by,
                    "Divide the data by this; with 0, 8-bit IDX images by 255 and the rest by 1");
  files.RegisterReading(options);
}

Matrix<float> RbmToolOptions::ReadRows(const std::string& name, int32 width, RbmUnits units,
                                       Names* names) const {
  FiniteOption<float>("divide-by", divide_by);
  std::deque<Matrix<float>> parts;
  int64 total = 0;
  VisitArrays(name, files.read, [&](const std::string& key, StoredArray* array) {
    if (array->NumRows() == 0) return;
    const std::string place = key.empty() ? PrintableRxfilename(name) : "entry " + Quoted(key);
    WithContext(place, [&] { FollowNames(array, names, nullptr, OtherNames::kAreAnError); });
    Matrix<float>& rows = array->As<float>();
    if (width == 0) width = rows.NumCols();
    const float divisor = DivisorOf(*array, rows, divide_by);
    if (divisor != 1) {
      // A product with the reciprocal could leave the largest value just above 1.
      for (int32 r = 0; r < rows.NumRows(); ++r) {
        float* row = rows.RowData(r);
        for (int32 c = 0; c < rows.NumCols(); ++c) row[c] /= divisor;
      }
    }
    WithContext(place, [&] {
      CheckRows(rows, width, units, divisor);
      total += rows.NumRows();
      if (total > INT32_MAX) CUMATRIX_THROW << "there are over 2^31 - 1 rows";
    });
    parts.push_back(std::move(rows));
  });
  if (parts.empty()) CUMATRIX_THROW << Quoted(name) << " has no rows";
  return Stacked(std::move(parts), total);
}

Rbm ReadRbm(const std::string& rxfilename) {
  Rbm model;
  InputBase input(rxfilename, {FileKind::kObject, FileKind::kModel});
  WithContext(PrintableRxfilename(rxfilename), [&] {
    ReadObject(input, &model);
    input.Finish() ? input.Claim().NoteWhole() : KeepFromOutputs(rxfilename);  // As a checkpoint.
  });
  return model;
}

RbmBinarizing BinarizingNamed(const std::string& name,
                              const std::vector<std::string_view>& choices) {
  CheckChoice("binarize", name, choices);
  return name == "sample"      ? RbmBinarizing::kSample
         : name == "threshold" ? RbmBinarizing::kThreshold
                               : RbmBinarizing::kNone;
}

std::string WhyNotSampled(const Rbm& model) {
  const std::string fault = WhyImproper(model);
  return fault.empty() ? "" : fault + ". Train with --method=cd, or for longer at a lower rate";
}

void OpenForModel(const std::string& wxfilename, bool binary, Output* output,
                  FileKind::Contents contents) {
  CheckHoldsKaldiData(wxfilename, "a model");
  output->OpenOrThrow(wxfilename, binary, true, {FileKind::kObject, contents});
}

}  // namespace kaldi::tool
