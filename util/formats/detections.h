// Tables of detections: CSV with named columns, as trackpy and TrackMate write it, or
// MOTChallenge's.
#pragma once

#include <array>
#include <iosfwd>
#include <string>
#include <vector>

#include "matrix/kaldi-matrix.h"
#include "util/array-options.h"

namespace kaldi::internal {

struct Detections {
  std::vector<int64> frames;
  Matrix<double> positions;  ///< x, y and perhaps z. For a box, its centre.

  bool is_mot = false;
  std::vector<std::array<double, 5>> boxes;  ///< Left, top, width, height and confidence.
  int64 ignored = 0;  ///< Rows left out for a confidence of 0, where others have another.

  // Otherwise the text, for writing it again.
  char separator = ',';
  std::vector<std::string> names;
  std::vector<std::string> headings, rows;
  /// How many cells have gained an apostrophe, since a spreadsheet would run them as formulas.
  int64 disarmed = 0;
};

/// Of the options it uses `separator`, `decimal` and `skip`. `columns` may name the columns of the
/// frame, x, y and z.
Detections ReadDetections(const std::string& rxfilename, const CsvOptions& options = {});

struct AddedColumn {
  std::string name;
  std::vector<int32> values;
};

/// The rows as they were read, with those columns added. Or MOTChallenge's results, for which the
/// first column has the tracks. They count from 1, and leave out a detection whose track is -1.
void WriteTracks(std::ostream& os, const Detections& detections,
                 const std::vector<AddedColumn>& columns);

}  // namespace kaldi::internal
