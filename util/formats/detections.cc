#include "util/formats/detections.h"

#include <cmath>
#include <numeric>
#include <sstream>

#include "base/number-text.h"
#include "util/array-files.h"
#include "util/formats/csv-dialect.h"
#include "util/formats/csv.h"
#include "util/formats/detect.h"
#include "util/formats/detections-layout.h"
#include "util/words.h"

namespace kaldi::internal {
namespace {

bool LooksLikeFormula(std::string_view cell) {
  return cell.size() > 1 && std::string_view("=+-@").find(cell[0]) != std::string_view::npos &&
         KindOfCell(cell, true) != CellKind::kNumber;
}

class DetectionsReader {
 public:
  DetectionsReader(std::string_view text, const CsvOptions& options)
      : layout_(FindDetectionsLayout(text, options)) {
    std::vector<size_t> numeric;
    numeric.reserve(layout_.columns.size());
    for (const auto& columns : layout_.columns) numeric.push_back(columns[0]);
    if (layout_.is_mot) numeric = {0, 2, 3, 4, 5, 6};
    std::sort(numeric.begin(), numeric.end());
    style_ = FindNumberStyle(layout_.rows, numeric, options);
  }

  Detections Read() {
    read_.is_mot = layout_.is_mot;
    read_.separator = layout_.rows.Separator();
    if (!layout_.is_mot) {
      const CsvRecord& names = layout_.headings[0];
      width_ = names.Width();
      width_line_ = names.line;
      read_.names.assign(names.cells.begin(), names.cells.begin() + static_cast<int64>(width_));
      for (const CsvRecord& heading : layout_.headings) read_.headings.push_back(TextOf(heading));
    }
    for (CsvScanner rows = layout_.rows; rows.Next(&record_);) {
      if (record_.Width() > 0) AddRow();
    }
    if (std::ranges::any_of(read_.boxes, [](const auto& box) { return box[4] != 0; }))
      DropIgnoredBoxes();
    CheckLength("the detections", std::ssize(read_.frames));
    if (const auto count = static_cast<int32>(read_.frames.size()); count > 0) {
      const auto axes = static_cast<int32>(coordinates_.size() / count);
      read_.positions = SubMatrix<double>(coordinates_.data(), count, axes, axes);
    }
    return std::move(read_);
  }

 private:
  void AddRow() {
    if (width_ == 0) {
      width_ = record_.Width();
      width_line_ = record_.line;
    }
    if (record_.cells.size() < width_ || record_.Width() > width_) {
      CUMATRIX_THROW << "line " << record_.line << " has "
                     << Counted(static_cast<int64>(record_.Width()), "cell") << ", but line "
                     << width_line_ << " has " << width_;
    }
    const size_t frame_column = layout_.is_mot ? 0 : layout_.columns[0][0];
    const double frame = layout_.is_mot ? Number(0) : Agreed(layout_.columns[0]);
    if (frame != std::floor(frame)) Refuse(frame_column, "is not a whole frame number");
    read_.frames.push_back(static_cast<int64>(frame));
    if (layout_.is_mot) return AddBox();
    for (size_t axis = 1; axis < layout_.columns.size(); ++axis)
      coordinates_.push_back(Agreed(layout_.columns[axis]));
    read_.rows.push_back(TextOf(record_));
  }

  void AddBox() {
    const auto& box = read_.boxes.emplace_back(
        std::array{Number(2), Number(3), Number(4), Number(5), width_ > 6 ? Number(6) : -1});
    for (size_t axis = 0; axis < 2; ++axis) {
      if (box[axis + 2] < 0)
        Refuse(axis + 4, "is not the size of a MOTChallenge box; other tables need a row of names");
      coordinates_.push_back(box[axis] + box[axis + 2] / 2);
    }
  }

  void DropIgnoredBoxes() {
    size_t kept = 0;
    for (size_t n = 0; n < read_.boxes.size(); ++n) {
      if (read_.boxes[n][4] == 0) continue;
      for (size_t axis = 0; axis < 2; ++axis)
        coordinates_[2 * kept + axis] = coordinates_[2 * n + axis];
      read_.frames[kept] = read_.frames[n];
      read_.boxes[kept++] = read_.boxes[n];
    }
    read_.ignored = static_cast<int64>(read_.boxes.size() - kept);
    read_.boxes.resize(kept);
    read_.frames.resize(kept);
    coordinates_.resize(2 * kept);
  }

  double Number(size_t column) const {
    const std::optional<double> value = ParseCell<double>(record_.cells[column], style_);
    if (!value || std::isnan(*value))
      Refuse(column, record_.cells[column].empty() ? "is empty" : "is not a number");
    if (std::abs(*value) > 1e15) Refuse(column, "is not between -1e15 and 1e15");
    return *value;
  }

  double Agreed(const std::vector<size_t>& columns) const {
    const double value = Number(columns[0]);
    for (const size_t column : columns) {
      if (column != columns[0] && Number(column) != value)
        Refuse(column, "differs from column " + std::to_string(columns[0] + 1) +
                           ", which has the same name");
    }
    return value;
  }

  [[noreturn]] void Refuse(size_t column, const std::string& complaint) const {
    const std::string_view cell = record_.cells[column];
    CUMATRIX_THROW << "line " << record_.line << ", column " << column + 1
                   << (layout_.is_mot ? "" : " (" + Quoted(read_.names[column], 40) + ")") << ": "
                   << (cell.empty() ? "the cell" : Quoted(cell, 40)) << ' ' << complaint;
  }

  /// With exactly as many cells as there are names.
  std::string TextOf(const CsvRecord& record) {
    std::string text(record.text);
    for (auto cell = record.cells.rbegin(); cell != record.cells.rend(); ++cell) {
      if (!LooksLikeFormula(*cell)) continue;
      text.insert(cell->data() - record.text.data(), 1, '\'');
      ++read_.disarmed;
    }
    if (read_.separator == ' ') return std::string(Trimmed(text));
    for (size_t cells = record.cells.size(); cells > std::max(width_, record.Width()); --cells)
      text.erase(text.rfind(read_.separator));
    return text.append(width_ - std::min(width_, record.cells.size()), read_.separator);
  }

  const DetectionsLayout layout_;
  NumberStyle style_;
  size_t width_ = 0;
  int64 width_line_ = 0;
  CsvRecord record_;
  std::vector<double> coordinates_;
  Detections read_;
};

void WriteMotResults(std::ostream& os, const Detections& detections,
                     const std::vector<int32>& tracks) {
  std::vector<size_t> order(tracks.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](size_t a, size_t b) {
    return std::pair(detections.frames[a], tracks[a]) < std::pair(detections.frames[b], tracks[b]);
  });
  for (const size_t n : order) {
    if (tracks[n] < 0) continue;
    os << NumberText(detections.frames[n]) << ',' << NumberText(tracks[n] + 1);
    for (const double value : detections.boxes[n]) os << ',' << NumberText(value);
    os << ",-1,-1,-1\n";
  }
}

}  // namespace

Detections ReadDetections(const std::string& rxfilename, const CsvOptions& options) {
  InputBase input(rxfilename);
  return WithContext(PrintableRxfilename(rxfilename), [&] {
    input.DecodeText();
    if (DetectFormat(input) == FileFormat::kCsv)
      return DetectionsReader(ReadAllText(input.Buffer()), options).Read();
    // An array has no names, so it can only be MOTChallenge's rows.
    const StoredArray array = ReadArrayFrom(input, {});
    if (array.shape.size() > 2)
      CUMATRIX_THROW << "expected a matrix, found " << array.ShapeText() << " values";
    std::ostringstream text;
    std::visit(
        [&](const auto& rows) {
          if (rows.NumRows() > 0) WriteCsv(text, SpanOf(rows), ',');
        },
        array.values);
    CsvOptions as_written;
    as_written.columns = options.columns;
    return DetectionsReader(text.view(), as_written).Read();
  });
}

void WriteTracks(std::ostream& os, const Detections& detections,
                 const std::vector<AddedColumn>& columns) {
  if (detections.is_mot) return WriteMotResults(os, detections, columns[0].values);
  // TrackMate's further headings repeat the name, and its last has the units.
  for (size_t n = 0; n < detections.headings.size(); ++n) {
    const bool is_units = n > 0 && n + 1 == detections.headings.size();
    os << detections.headings[n];
    for (const AddedColumn& column : columns)
      os << detections.separator << (is_units ? "" : column.name);
    os << '\n';
  }
  for (size_t n = 0; n < detections.rows.size(); ++n) {
    os << detections.rows[n];
    for (const AddedColumn& column : columns)
      os << detections.separator << NumberText(column.values[n]);
    os << '\n';
  }
}

}  // namespace kaldi::internal
